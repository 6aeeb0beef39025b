package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/pager/pager/internal/terminal"
)

type jsonFlag struct {
	JSON bool `help:"Print JSON."`
}

// printResult prints v as JSON if that was asked for, and otherwise calls plain.
func printResult[T any](in invocation, flag jsonFlag, v T, plain func()) error {
	if !flag.JSON {
		plain()
		return nil
	}
	encoder := json.NewEncoder(in.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// printTable prints a line of cells for each row, under a heading. If there are no rows,
// it prints ifEmpty instead.
func printTable[T any](w io.Writer, rows []T, ifEmpty string, heading []string, cells func(T) []string) {
	if len(rows) == 0 {
		fmt.Fprintln(w, ifEmpty)
		return
	}
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, strings.Join(heading, "\t"))
	for _, row := range rows {
		line := cells(row)
		for i, cell := range line {
			line[i] = terminal.Printable(cell)
		}
		fmt.Fprintln(columns, strings.Join(line, "\t"))
	}
	columns.Flush()
}

// localTime formats a time in the machine's zone, and the zero time as "".
func localTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format(time.DateTime)
}
