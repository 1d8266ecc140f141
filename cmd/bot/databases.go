package main

import "context"

type databaseCommands struct{}

func (a *app) examineDatabases(context.Context, *checkup) {}

func (a *app) checkDenyPatterns(context.Context) error { return nil }
