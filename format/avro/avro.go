// Package avro lets the queries of a program read Avro container files. Import it for that effect:
//
//	import _ "github.com/weir-dsms/weir/format/avro"
package avro

import _ "github.com/weir-dsms/weir/internal/format/avro" // which registers the format
