package main

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/pager/pager/internal/terminal"
	"github.com/pager/pager/internal/why"
)

type whyCmd struct {
	URL []string `arg:"" sep:"none" help:"A GitHub URL, owner/name#12, a repository, or an item's id."`
	jsonFlag
}

func (whyCmd) Help() string { return example("pager why https://github.com/acme/shop/issues/12") }

func (c whyCmd) Run(in invocation) error {
	stories, err := callAPI[[]why.Story](in, http.MethodGet, "/api/why?about="+url.QueryEscape(strings.Join(c.URL, " ")))
	if err != nil {
		return err
	}
	return printResult(in, c.jsonFlag, stories, func() {
		for _, story := range stories {
			if story.Title != "" {
				fmt.Fprintln(in.stdout, terminal.Printable(strings.TrimSpace(story.Where+" "+story.Title)))
			}
			fmt.Fprintln(in.stdout, terminal.Printable(story.Verdict))
			if story.Dropped > 0 {
				fmt.Fprintln(in.stdout, " ", story.DroppedText())
			}
			for _, note := range story.Trail {
				fmt.Fprintf(in.stdout, "  %s  %s\n", localTime(note.At), terminal.Printable(note.Text))
			}
		}
	})
}
