package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/pager/pager/internal/demo"
)

type demoCmd struct {
	Serve  bool   `help:"Keep running, and serve an interactive chat page and the dashboard."`
	Listen string `help:"Serve on this loopback address (default: 127.0.0.1:8081)." placeholder:"HOST:PORT"`
}

func (demoCmd) Help() string { return example("pager demo\n\tpager demo --serve") }

func (c demoCmd) Run(in invocation) error {
	if !c.Serve && c.Listen == "" {
		return demo.Tell(in.ctx, in.stdout)
	}
	address := cmp.Or(c.Listen, demo.DefaultAddress)
	err := demo.Serve(in.ctx, address, in.stdout)
	if errors.Is(err, demo.ErrNotLoopback) {
		return usageError{fmt.Errorf("--listen %q is not a loopback address such as %s; the demo asks for no token",
			address, demo.DefaultAddress)}
	}
	return err
}
