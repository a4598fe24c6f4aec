package report

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// sarifEscapes keeps text from being read as a placeholder, "{0}", or as a link, "[text](target)".
var sarifEscapes = strings.NewReplacer("{", "{{", "}", "}}", "](", `]\(`)

func newSARIF(r Report, s Settings) sarifLog {
	driver := sarifDriver{Name: "schedlint", Version: s.ToolVersion, Rules: []sarifDescriptor{}}
	for _, rule := range s.Rules {
		driver.Rules = append(driver.Rules, sarifRule(rule))
	}
	results := []sarifResult{}
	for _, finding := range r.Findings {
		result := newSARIFResult(finding, s)
		driver.Rules, result.RuleIndex = withDescriptor(driver.Rules, finding.Rule)
		results = append(results, result)
	}
	for _, entry := range r.Unchecked {
		driver.Notifications, _ = withDescriptor(driver.Notifications, entry.checkName())
	}
	return sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{{
		Tool:        sarifTool{driver},
		Invocations: []sarifInvocation{newSARIFInvocation(r, s)},
		ColumnKind:  "unicodeCodePoints",
		Results:     results,
		Properties:  r.Summary,
	}}}
}

// withDescriptor adds an id to the list unless it is there, and returns the list and the id's index.
func withDescriptor(list []sarifDescriptor, id string) ([]sarifDescriptor, int) {
	if i := slices.IndexFunc(list, func(d sarifDescriptor) bool { return d.ID == id }); i >= 0 {
		return list, i
	}
	return append(list, sarifDescriptor{ID: id}), len(list)
}

func sarifRule(rule RuleInfo) sarifDescriptor {
	configuration := sarifConfiguration{Enabled: true, Level: string(rule.Default)}
	if rule.Default == model.Off {
		configuration = sarifConfiguration{Level: string(model.Warning)}
	}
	return sarifDescriptor{
		ID:                   rule.Name,
		ShortDescription:     sarifText(rule.Summary),
		FullDescription:      sarifText(rule.Summary),
		Help:                 sarifHelp{Text: rule.Text, Markdown: rule.Text},
		DefaultConfiguration: configuration,
	}
}

func newSARIFResult(f Finding, s Settings) sarifResult {
	location := newSARIFLocation(f.shownLocation(), s)
	workload := sarifLogicalLocation{FullyQualifiedName: Printable(f.Workload.String()), Kind: "resource"}
	location.LogicalLocations = []sarifLogicalLocation{workload}
	if f.Location.Flag != "" {
		location.Message = sarifText("set by " + f.Location.Flag)
	}
	result := sarifResult{
		RuleID:              f.Rule,
		Level:               string(f.Severity),
		Message:             sarifText(f.lines()...),
		Locations:           []sarifLocation{location},
		PartialFingerprints: map[string]string{"schedlint/v1": f.Fingerprint},
	}
	for i, related := range f.Related {
		location := newSARIFLocation(related.Location.orTarget(f.Target), s)
		location.ID = i + 1
		location.Message = sarifText(related.Message)
		result.RelatedLocations = append(result.RelatedLocations, location)
	}
	if f.Fix != nil {
		result.Fixes = []sarifFix{newSARIFFix(*f.Fix, s)}
	}
	return result
}

func newSARIFFix(fix Fix, s Settings) sarifFix {
	change := sarifArtifactChange{ArtifactLocation: sarifArtifact(fix.File, s)}
	for _, edit := range fix.Edits {
		change.Replacements = append(change.Replacements, sarifReplacement{
			DeletedRegion: sarifRegion{
				StartLine: edit.Line, StartColumn: edit.Column, EndLine: edit.EndLine, EndColumn: edit.EndColumn,
			},
			InsertedContent: sarifContent{edit.Text},
		})
	}
	return sarifFix{Description: sarifText(fix.Description), ArtifactChanges: []sarifArtifactChange{change}}
}

func newSARIFInvocation(r Report, s Settings) sarifInvocation {
	notifications := []sarifNotification{}
	for _, entry := range r.Unchecked {
		level := "warning"
		if entry.Fatal {
			level = "error"
		}
		notifications = append(notifications, sarifNotification{
			Descriptor: sarifDescriptor{ID: entry.checkName()},
			Level:      level,
			Message:    sarifText(entry.lines()...),
			Locations:  []sarifLocation{newSARIFLocation(entry.shownLocation(), s)},
		})
	}
	for _, note := range r.Notes {
		notifications = append(notifications, sarifNotification{Level: "note", Message: sarifText(note)})
	}
	return sarifInvocation{ExecutionSuccessful: r.fatalCount() == 0, ToolExecutionNotifications: notifications}
}

func newSARIFLocation(at Location, s Settings) sarifLocation {
	physical := sarifPhysicalLocation{ArtifactLocation: sarifArtifact(at.File, s)}
	if at.Line > 0 {
		physical.Region = sarifRegion{StartLine: at.Line, StartColumn: at.Column}
		if at.Column > 0 && at.EndColumn > at.Column {
			physical.Region.EndColumn = at.EndColumn
		}
	}
	return sarifLocation{PhysicalLocation: physical}
}

func sarifArtifact(file string, s Settings) sarifArtifactLocation {
	path := s.fromRoot(file)
	if filepath.IsAbs(file) {
		// A path on Windows starts with its drive letter, but the path of a URI must start with a slash.
		uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}
		return sarifArtifactLocation{URI: uri.String()}
	}
	uri := url.URL{Path: path}
	return sarifArtifactLocation{URI: uri.String(), URIBaseID: "%SRCROOT%"}
}

func sarifText(lines ...string) sarifMessage {
	return sarifMessage{Text: sarifEscapes.Replace(printableLines(lines))}
}
