package cli

import (
	"runtime/debug"

	urfave "github.com/urfave/cli/v2"
)

// version is set by the linker in release builds.
var version string

const modulePath = "github.com/schedlint/schedlint"

func (cmd *invocation) printVersion(*urfave.Context) error {
	return cmd.stdout.print("schedlint " + toolVersion() + "\n")
}

func toolVersion() string {
	if version != "" {
		return version
	}
	info, _ := debug.ReadBuildInfo()
	return builtVersion(info)
}

// builtVersion is what the go command recorded: the tag, or a pseudo-version that names the commit.
func builtVersion(info *debug.BuildInfo) string {
	if info != nil {
		for _, module := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if module.Path == modulePath && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}
