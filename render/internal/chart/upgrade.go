package chart

import (
	"reflect"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/source"
)

// changedDocuments returns the documents of the upgrade that the installation does not have.
func changedDocuments(installed, upgraded []yamldoc.Document) []yamldoc.Document {
	isInstalled := map[string]bool{}
	for _, document := range installed {
		isInstalled[document.Text] = true
	}
	var changed []yamldoc.Document
	for _, document := range upgraded {
		if !isInstalled[document.Text] {
			changed = append(changed, document)
		}
	}
	return changed
}

// addUpgrade adds the templates of an upgrade to the output of the installation.
func addUpgrade(out *source.Output, env source.Env, documents []yamldoc.Document) {
	env.Parser.Installation.Name += " upgrade" // Its hooks find the objects of the installation in place.
	parsed := env.Parser.Parse(documents, env.Namespace)
	out.ObjectCount += parsed.SkippedCRDs
	for _, broken := range parsed.Broken {
		entry := broken.Entry()
		entry.Code = model.UpgradeFailure
		entry.Fatal = false
		entry.Reason = "as an upgrade, " + entry.Reason
		out.List(entry)
	}
	for _, item := range parsed.Items {
		if item.NeedsPeers {
			item.Templates, _ = env.Parser.Kinds.Templates(item.Object, out.Objects)
		}
		for _, template := range item.Templates {
			if variant, differs := compareWithInstalled(template, out.Templates); differs {
				out.Upgraded = append(out.Upgraded, variant)
			}
		}
	}
}

// compareWithInstalled pairs a template of the upgrade with its installed form, and reports whether they differ.
func compareWithInstalled(t *model.Template, installed []*model.Template) (variant model.Upgraded, differs bool) {
	variant.Template = t
	for _, other := range installed {
		if other.Object.Kind != t.Object.Kind || other.Name != t.Name {
			continue
		}
		sameName := source.KeyOf(other.Object) == source.KeyOf(t.Object)
		// A hook's name often holds the revision or a random suffix, so its file identifies it too.
		sameFile := other.Object.Pos.File.Name == t.Object.Pos.File.Name
		if (sameName || sameFile) && samePods(t, other) {
			return variant, false
		}
		if sameName {
			variant.Installed = other
		}
	}
	return variant, true
}

func samePods(a, b *model.Template) bool {
	return a.Replicas == b.Replicas && reflect.DeepEqual(a.Spec, b.Spec) && len(a.Mismatches) == len(b.Mismatches)
}
