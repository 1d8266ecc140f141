package main

import "context"

type documentCommands struct{}

func (a *app) examineDocuments(context.Context, *checkup) {}

func (a *app) watchDocuments(context.Context) error { return nil }
