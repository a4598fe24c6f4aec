// Package trace finds the line on which the user wrote a rendered value. It marks every place where the
// value may have been written, renders again, and reads which mark came through. That works in the same
// way for values files, templates, patches and substitutions.
package trace

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/trial"
)

// A Source is where the user wrote a value.
type Source struct {
	// Pos always has a file. It has no line if the value could not be traced.
	Pos yamldoc.Pos
	// Text is the value as it is written there.
	Text string
	// Flag names the command-line flag that gave the value, if one did.
	Flag string
}

// A Finding is a finding with the source of the value that it points at.
type Finding struct {
	model.Finding
	Source Source
}

// Findings traces findings of the runner's target, and returns them in the same order. They share trials.
func Findings(runner *trial.Runner, findings []model.Finding) []Finding {
	traced := make([]Finding, len(findings))
	valueOf := map[int]*renderedValue{}
	var values []*renderedValue
	for i, f := range findings {
		traced[i] = Finding{Finding: f, Source: sourceWithoutTrial(runner, f)}
		file := f.At.Position().File
		if file == nil || !file.Rendered || traced[i].Source.Flag != "" {
			continue
		}
		if value := locate(runner, f.Template, f.At); value != nil {
			valueOf[i] = value
			values = append(values, value)
		}
	}
	if len(values) > 0 {
		newTracer(runner).trace(values)
	}
	for i, value := range valueOf {
		if value.source != nil {
			traced[i].Source = sourceOfMark(runner.Target, *value.source)
		}
	}
	return traced
}

// Node traces one key or value of a template.
func Node(runner *trial.Runner, template *model.Template, node *yamldoc.Node) Source {
	return Findings(runner, []model.Finding{{Template: template, At: node}})[0].Source
}

// sourceWithoutTrial is exact for a plain manifest. For a rendered value it gives only a file.
func sourceWithoutTrial(runner *trial.Runner, f model.Finding) Source {
	target := runner.Target
	at := f.At.Position()
	if at.File == nil {
		at = f.Template.Object.Pos
	}
	switch {
	case at.File == nil:
		return Source{Pos: wholeTarget(target)}
	case !at.File.Rendered:
		return Source{Pos: at, Text: f.At.Str()}
	case slices.ContainsFunc(target.Flags, func(flag model.Flag) bool { return flag.Name == at.File.Name }):
		return Source{Pos: wholeTarget(target), Flag: at.File.Name}
	case target.Release == nil:
	case f.Template.Object == target.Release.Declaration, !runner.IsUsersFile(at.File.Name):
		// The release is a better place to look than the kustomization that built it or someone else's chart.
		at = target.Release.Pos
	}
	return Source{Pos: yamldoc.Pos{File: at.File}}
}

func wholeTarget(target *model.Target) yamldoc.Pos {
	return yamldoc.Pos{File: &yamldoc.File{Name: target.Name}}
}

func sourceOfMark(target *model.Target, m mark) Source {
	if !m.isFlag() {
		return sourceAt(m.file, m.start, m.end)
	}
	flag := target.Flags[m.flag]
	configuration := flag.Pos.File
	if configuration == nil {
		return Source{Pos: wholeTarget(target), Flag: flag.Name}
	}
	if strings.Count(configuration.Text, flag.Text) != 1 {
		return Source{Pos: yamldoc.Pos{File: configuration}}
	}
	offset := strings.Index(configuration.Text, flag.Text)
	return sourceAt(configuration, offset+m.start, offset+m.end)
}

func sourceAt(file *yamldoc.File, start, end int) Source {
	return Source{Pos: file.PosAt(start), Text: file.Text[start:end]}
}
