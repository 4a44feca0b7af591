package library

// Absence says why a function that other systems have is left out and what to use instead.
// Both are empty for any other name.
func Absence(name string) (reason, advice string) {
	const varies = "a result must be the same on every run, after a restart and with any number of workers"
	switch name {
	case "random", "rand", "random_normal", "setseed":
		return varies, "for a sample write FROM s SAMPLE (10), or filter on a hash such as crc32(id::TEXT) % 10 = 0"
	case "gen_random_uuid", "uuid", "uuidv4", "uuidv7", "uuid_generate_v4", "nextval":
		return varies, "make an identifier from the row, as in md5(concat(_file, ':', _line))"
	case "clock_timestamp", "timeofday", "statement_timestamp", "transaction_timestamp":
		return varies, "now() is the current instant of the query"
	case "age", "justify_days", "justify_interval", "make_interval":
		return "an INTERVAL is a fixed length, without months", "subtract two times, or multiply as in n * INTERVAL '1 day'"
	case "strftime", "strptime", "date_format":
		return "templates are PostgreSQL's", "use to_char(t, 'YYYY-MM-DD HH24:MI') and to_timestamp(s, 'YYYY-MM-DD')"
	case "json_array_elements", "jsonb_array_elements", "json_array_elements_text", "jsonb_array_elements_text",
		"regexp_split_to_table", "string_to_table":
		return "a function gives one value, not rows", "put UNNEST of a JSON array in FROM"
	}
	return "", ""
}
