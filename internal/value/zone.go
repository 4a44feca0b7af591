package value

import "time"

// UTCToLocal returns what the clocks of zone show at an instant. A nil zone is UTC.
func UTCToLocal(micros int64, zone *time.Location) int64 {
	if isUTC(zone) {
		return micros
	}
	return micros + offsetAt(micros, zone)
}

// LocalToUTC returns the instant at which the clocks of zone show the given time. A nil zone is UTC.
// As in PostgreSQL, a time that the clocks skip has the offset from before the change, and one that they show
// twice has the offset from after it.
func LocalToUTC(micros int64, zone *time.Location) int64 {
	if isUTC(zone) {
		return micros
	}
	// Both rules say: use the later offset, unless that gives an instant before the change.
	later := offsetAt(micros+MicrosPerDay, zone)
	return micros - offsetAt(micros-later, zone)
}

func isUTC(zone *time.Location) bool { return zone == nil || zone == time.UTC }

func offsetAt(micros int64, zone *time.Location) int64 {
	_, seconds := time.UnixMicro(micros).In(zone).Zone()
	return int64(seconds) * MicrosPerSecond
}

// A steadyDay is a day of local time all through which a zone has one offset.
type steadyDay struct {
	zone          *time.Location
	start, offset int64
}

// toUTC is LocalToUTC, searching the zone's rules once a day except around a change.
func (d *steadyDay) toUTC(local int64, zone *time.Location) int64 {
	if d.zone != zone || uint64(local-d.start) >= MicrosPerDay {
		start := FloorDiv(local, MicrosPerDay) * MicrosPerDay
		offset := offsetAt(start-MicrosPerDay, zone)
		if offset != offsetAt(start+2*MicrosPerDay, zone) {
			return LocalToUTC(local, zone)
		}
		*d = steadyDay{zone, start, offset}
	}
	return local - d.offset
}
