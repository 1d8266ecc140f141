package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is set by the release build, and by the image's, which has no .git.
var release string

type versionCommand struct {
	JSON bool `help:"Print one JSON object."`
}

func (versionCommand) needsNoConfig() {}

func (c versionCommand) Run(e *env) error {
	system := runtime.GOOS + "/" + runtime.GOARCH
	if c.JSON {
		return e.printJSON(map[string]string{"version": version(), "go": runtime.Version(), "system": system})
	}
	_, err := fmt.Fprintf(e.stdout, "footnote %s (%s, %s)\n", version(), runtime.Version(), system)
	return err
}

// version is the release, or else what Go made of the commit.
func version() string {
	built := ""
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		built = info.Main.Version
	}
	return cmp.Or(release, built, "devel")
}
