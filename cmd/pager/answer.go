package main

import (
	"errors"
	"strings"

	"github.com/pager/pager/internal/control"
	"github.com/pager/pager/item"
)

type answerCmd struct {
	Type    string `arg:"" enum:"draft,note,failed" help:"The kind of result: draft, note or failed."`
	Item    string `help:"The item that the job was for." placeholder:"ID"`
	Message int64  `help:"The chat message that the job answers." placeholder:"ID"`
	Action  string `help:"With failed: a button to propose, such as rerun."`
	urlFlag
}

func (answerCmd) Help() string {
	return "The request is signed with PAGER_CONTROL_SECRET.\n\n" + example(`pager answer draft --item "$ITEM" < reply.md`)
}

func (c answerCmd) Run(in invocation) error {
	id := item.ID(strings.TrimSpace(c.Item))
	if c.Type == "draft" && id == "" {
		return usageError{errors.New("a draft needs --item")}
	}
	return c.sendInput(in, control.Request{Type: c.Type, Item: id, Message: c.Message, Action: c.Action})
}
