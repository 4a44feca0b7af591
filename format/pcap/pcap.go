// Package pcap lets the queries of a program read packet captures. Import it for that effect:
//
//	import _ "github.com/weir-dsms/weir/format/pcap"
package pcap

import _ "github.com/weir-dsms/weir/internal/format/pcap" // which registers the format
