package main

import "context"

type chatCommands struct{}

func (a *app) examineChat(context.Context, *checkup) {}
