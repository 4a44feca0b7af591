package cli

// Each format registers itself.
import (
	_ "github.com/weir-dsms/weir/internal/format/access"
	_ "github.com/weir-dsms/weir/internal/format/arrow"
	_ "github.com/weir-dsms/weir/internal/format/avro"
	_ "github.com/weir-dsms/weir/internal/format/csv"
	_ "github.com/weir-dsms/weir/internal/format/jsonl"
	_ "github.com/weir-dsms/weir/internal/format/lines"
	_ "github.com/weir-dsms/weir/internal/format/logfmt"
	_ "github.com/weir-dsms/weir/internal/format/parquet"
	_ "github.com/weir-dsms/weir/internal/format/pcap"
	_ "github.com/weir-dsms/weir/internal/format/syslog"
	_ "github.com/weir-dsms/weir/internal/format/table"
)
