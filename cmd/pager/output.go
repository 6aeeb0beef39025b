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

// report prints v as JSON if that was asked for, and otherwise calls plain.
func report[T any](in invocation, flag jsonFlag, v T, plain func()) error {
	if !flag.JSON {
		plain()
		return nil
	}
	encoder := json.NewEncoder(in.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// table prints a line of cells for each row, under a heading, or else the text for none.
func table[T any](w io.Writer, rows []T, none string, heading []string, cells func(T) []string) {
	if len(rows) == 0 {
		fmt.Fprintln(w, none)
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

// clock prints a time in the machine's zone, and nothing for the zero time.
func clock(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format(time.DateTime)
}
