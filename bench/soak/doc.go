// Package soak has only tests. They run the built bot between local Slack and
// Discord servers, a scripted model and real stores: under faults, under load
// and on a full disk. docs/measurements.md has the commands and the results.
package soak
