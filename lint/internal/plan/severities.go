package plan

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/lint/internal/config"
	"github.com/schedlint/schedlint/rules"
)

// Severities holds the severity of each rule, after the configuration and the flags.
type Severities map[string]model.Severity

func newSeverities(cfg *config.Config, options Options) (Severities, error) {
	severities := Severities{}
	var names []string
	for _, rule := range rules.All() {
		severities[rule.Name] = rule.Default
		names = append(names, rule.Name)
	}
	if err := cfg.CheckRules(names); err != nil {
		return nil, err
	}
	for _, name := range slices.Concat(options.Enable, options.Disable) {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("there is no rule %q; the nearest is %s, and `schedlint rules` lists them all",
				name, spelling.Nearest(name, names))
		}
	}
	for name, severity := range cfg.Rules {
		// A rule that the configuration turns off and --enable turns on keeps its default severity.
		if severity != model.Off || !slices.Contains(options.Enable, name) {
			severities[name] = severity
		}
	}
	for _, name := range options.Enable {
		if severities[name] == model.Off {
			severities[name] = model.Warning
		}
	}
	for _, name := range options.Disable {
		severities[name] = model.Off
	}
	return severities, nil
}

// Enabled reports whether a rule runs.
func (s Severities) Enabled(rule string) bool { return s[rule] != model.Off }

// Apply gives each finding the severity of its rule. An uncertain finding stays a warning, because an error
// must be a proof.
func (s Severities) Apply(findings []model.Finding) {
	for i, f := range findings {
		if len(f.Uncertainties) == 0 {
			findings[i].Severity = s[f.Rule]
		}
	}
}
