package cli

import (
	_ "embed"
	"fmt"
	"path/filepath"
	"strings"
	"text/template"

	urfave "github.com/urfave/cli/v2"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/lint/internal/config"
	"github.com/schedlint/schedlint/lint/internal/report"
	"github.com/schedlint/schedlint/lint/internal/survey"
	"github.com/schedlint/schedlint/render"
)

var (
	//go:embed starter/schedlint.yaml.tmpl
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
	if existing, _ := config.Find(fs); filepath.Dir(existing) == fs.Dir() {
		configName = filepath.Base(existing) // The existing file's name may end in .yml.
	}
	found, err := cmd.survey(c, fs, fs.Exists(configName))
	if err != nil {
		return err
	}
	var configText strings.Builder
	if err := template.Must(template.New("").Parse(starterConfig)).Execute(&configText, found); err != nil {
		return err
	}
	if err := cmd.writeNew(fs, configName, configText.String(), ""); err != nil {
		return err
	}
	if err := cmd.writeNew(fs, "nodes.yaml", starterInventory, ": replace its example nodes with your own"); err != nil {
		return err
	}
	if found.IsEmpty() && !found.NeedsFetch {
		return nil
	}
	return cmd.stdout.print(describeSurvey(found) + nextSteps(found, configName))
}

// survey renders nothing if there is a configuration already, since only the sources of nodes are then of use.
func (cmd *invocation) survey(c *urfave.Context, fs *files.FS, hasConfig bool) (survey.Survey, error) {
	if hasConfig {
		return survey.Survey{NodeSources: survey.NodeSources(fs)}, nil
	}
	request := render.Request{Files: fs}
	if cmd.observer != nil {
		request.Started = cmd.observer.Started
	}
	return survey.Take(c.Context, request)
}

// writeNew writes a file unless it is there already, and says which it did.
func (cmd *invocation) writeNew(fs *files.FS, name, text, advice string) error {
	if fs.Exists(name) {
		return cmd.stdout.print("kept " + name + ", which is already there\n")
	}
	if err := files.WriteAtomically(fs.Abs(name), []byte(text)); err != nil {
		return err
	}
	return cmd.stdout.print("wrote " + name + advice + "\n")
}

func describeSurvey(found survey.Survey) string {
	var text strings.Builder
	if len(found.Clusters) > 0 {
		fmt.Fprintf(&text, "\nFound %s:\n", spelling.Count(len(found.Clusters), "cluster"))
	}
	for _, c := range found.Clusters {
		fmt.Fprintf(&text, "  %s, with %s\n", report.Printable(c.Name), spelling.Count(len(c.Targets), "target"))
	}
	if len(found.NodeSources) > 0 {
		text.WriteString("\nFound nodes, which are not used until you confirm them:\n")
	}
	for _, source := range found.NodeSources {
		what := strings.TrimSuffix(source.What+", "+source.VarFile, ", ")
		what = strings.TrimSuffix(what+", "+source.Cluster, ", ")
		fmt.Fprintf(&text, "  %s (%s)\n", report.Printable(source.Path), report.Printable(what))
	}
	return text.String()
}

func nextSteps(found survey.Survey, configName string) string {
	steps := []string{"Describe your nodes: kubectl get nodes -o yaml | schedlint nodes import - > nodes.yaml"}
	if len(found.NodeSources) > 0 {
		steps[0] += "\n     Or list the sources above under nodes in " + configName + ", if they are the whole cluster."
	}
	if n := len(found.Unassigned); n > 0 {
		steps = append(steps, "In "+configName+", assign the "+spelling.Count(n, "path")+" that no cluster lists.")
	}
	if n := len(found.Broken); n > 0 {
		steps = append(steps, "In "+configName+", review the "+spelling.Count(n, "path")+" that cannot be rendered.")
	}
	if found.NeedsFetch {
		steps = append(steps, "Download the remote charts and bases: schedlint fetch")
	}
	steps = append(steps, "Check the repository: schedlint")
	text := "\nNext:\n"
	for i, step := range steps {
		text += fmt.Sprintf("  %d. %s\n", i+1, step)
	}
	return text
}
