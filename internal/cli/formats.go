package cli

// Each format registers itself.
import (
	_ "github.com/weir-dsms/weir/internal/format/lines"
	_ "github.com/weir-dsms/weir/internal/format/logfmt"
	_ "github.com/weir-dsms/weir/internal/format/syslog"
)
