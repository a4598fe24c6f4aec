package cli

import (
	_ "embed"
	"path/filepath"

	urfave "github.com/urfave/cli/v2"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/lint/internal/config"
)

var (
	//go:embed starter/schedlint.yaml
	starterConfig string
	//go:embed starter/nodes.yaml
	starterInventory string
)

func (cmd *invocation) init(c *urfave.Context) error {
	if err := checkArgumentCount(c, 0); err != nil {
		return err
	}
	fs, err := files.New(cmd.Dir)
	if err != nil {
		return err
	}
	configName := config.FileName
	if found, _ := config.Find(fs); filepath.Dir(found) == fs.Dir() {
		configName = filepath.Base(found) // The existing file's name may end in .yml.
	}
	for _, starter := range []struct{ name, text, advice string }{
		{configName, starterConfig, ""},
		{"nodes.yaml", starterInventory, ": replace its example nodes with your own"},
	} {
		message := "wrote " + starter.name + starter.advice
		if fs.Exists(starter.name) {
			message = "kept " + starter.name + ", which is already there"
		} else if err := files.WriteAtomically(fs.Abs(starter.name), []byte(starter.text)); err != nil {
			return err
		}
		if err := cmd.stdout.print(message + "\n"); err != nil {
			return err
		}
	}
	return nil
}
