package main

type feedbackCommands struct{}
