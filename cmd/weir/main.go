// Command weir runs continuous SQL over logs, pipes and files.
package main

import (
	"context"
	"os"
	_ "time/tzdata" // so that time zones work where the system has none

	"github.com/weir-dsms/weir/internal/cli"
)

func main() {
	os.Exit(cli.Main(context.Background(), os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
