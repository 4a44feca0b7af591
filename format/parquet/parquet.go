// Package parquet lets the queries of a program read and write Parquet. Import it for that effect:
//
//	import _ "github.com/weir-dsms/weir/format/parquet"
package parquet

import _ "github.com/weir-dsms/weir/internal/format/parquet" // which registers the format
