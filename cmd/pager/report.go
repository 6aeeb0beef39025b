package main

import (
	"github.com/pager/pager/internal/control"
)

type reportCmd struct {
	Title string `help:"The card's heading."`
	urlFlag
}

func (reportCmd) Help() string {
	return "The request is signed with PAGER_CONTROL_SECRET. The card shows the first 3,000 characters, as Markdown.\n\n" +
		example("pager report --title Backup < summary.txt")
}

func (c reportCmd) Run(in invocation) error {
	return c.sendInput(in, control.Request{Type: "report", Title: c.Title})
}
