// Package oracle tests the engine against a slow, obvious evaluator, on random queries and data. It has only tests.
//
// The generator builds each part of a query as a pair: its SQL, and a function that computes it from scratch on plain
// Go values. Nothing is incremental, and no logic is shared with the engine. Where the language leaves a result open,
// as it does the order of an instant's rows after a join, the generator writes no query that could observe it.
//
// A failure is shrunk and printed as a shell script. To repeat one, or to search further:
//
//	go test ./internal/oracle -first-seed 1234 -seeds 1
//	go test ./internal/oracle -seeds 100000
//	go test ./internal/oracle -tags integration -run PostgreSQL
package oracle
