package main

import "github.com/pager/pager/internal/config"

type setupCommands struct{}

func loadOrSetUp(in invocation) (*config.Config, error) { return config.Load(in.config, in.environ) }
