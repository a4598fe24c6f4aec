package discover

import (
	"path/filepath"
	"slices"
	"strings"
)

// templateExtensions mark a file that some program fills in before it is used.
var templateExtensions = []string{
	".tpl", ".tmpl", ".template", ".gotmpl", ".tftpl", ".j2", ".jinja", ".jinja2", ".erb", ".envsubst", ".in",
}

// IsTemplateName reports whether a file is named as a template of YAML or JSON is, such as x.yaml.tpl.
func IsTemplateName(name string) bool {
	extension := filepath.Ext(name)
	inner := strings.TrimSuffix(name, extension)
	// Terraform's templates often do not say what they make.
	isUntyped := filepath.Ext(inner) == "" && (extension == ".tpl" || extension == ".tftpl")
	return isUntyped || slices.Contains(templateExtensions, extension) && IsManifestName(inner)
}
