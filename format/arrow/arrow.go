// Package arrow lets the queries of a program read and write Arrow IPC. Import it for that effect:
//
//	import _ "github.com/weir-dsms/weir/format/arrow"
package arrow

import _ "github.com/weir-dsms/weir/internal/format/arrow" // which registers the format
