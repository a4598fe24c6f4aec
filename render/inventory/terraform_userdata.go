package inventory

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/terraform"
)

var (
	taintsFlag = regexp.MustCompile(`(?m)^[^#\n]*--register-with-taints[= ]['"]?([^\s'"\\]+)`)
	labelsFlag = regexp.MustCompile(`--node-labels[= ]\\?['"]?([^\s'"\\]+)`)
	// taintsSetting also matches the settings of nodeadm and of Bottlerocket.
	taintsSetting = regexp.MustCompile(`register-with-taints|registerWithTaints|node-taints`)
	commentLine   = regexp.MustCompile(`(?m)^\s*#.*`)
)

// userDataOf returns the texts that a managed group's machines start with: those that the EKS module is given,
// and that of its launch template.
func (root *terraformRoot) userDataOf(group terraform.Resource) []*terraform.Value {
	texts := leavesOf(group.Get("kubelet_flags"))
	named := group.Block("launch_template")
	addresses := slices.Concat(named.Get("id").References(), named.Get("name").References())
	for _, template := range root.ofType(launchTemplateType) {
		if !slices.Contains(addresses, template.Address) {
			continue
		}
		data := template.Get("user_data")
		if decoded, err := base64.StdEncoding.DecodeString(data.Text()); err == nil && !data.Unknown() {
			data = terraform.String(string(decoded))
		} else if strings.Contains(template.Source, "node-labels") {
			// One unknown part hides all of a text that is encoded, but the source still shows the flags.
			data = terraform.String(template.Source)
		}
		texts = append(texts, data)
	}
	return texts
}

// leavesOf flattens nested lists.
func leavesOf(v *terraform.Value) []*terraform.Value {
	if !v.IsList() {
		return []*terraform.Value{v}
	}
	var leaves []*terraform.Value
	for _, item := range v.Items() {
		leaves = append(leaves, leavesOf(item)...)
	}
	return leaves
}

// allowUserDataLabels allows for the labels in a managed group's user data, and leaves its taints out. Whether
// either takes effect depends on the image.
func allowUserDataLabels(l *loader, pool *model.Node, userData []*terraform.Value) {
	for _, data := range userData {
		text := commentLine.ReplaceAllString(data.PartialText(), "")
		if text == terraform.Placeholder {
			l.notes.addToReports("%s: any labels and taints in its user data are left out%s", pool.Name, becauseOf(data))
		}
		if taintsSetting.MatchString(text) {
			l.notes.addToReports("%s: the taints in its user data are left out", pool.Name)
		}
		keys := labelKeysIn(l, text)
		if slices.Contains(keys, "*") {
			l.notes.addToReports("%s: its user data sets labels that cannot be read, so it may have any", pool.Name)
		}
		pool.LateLabels = append(pool.LateLabels, keys...)
	}
}

// labelKeysIn returns the keys of the flag --node-labels, or "*" if the text may set others.
func labelKeysIn(l *loader, text string) []string {
	flags := labelsFlag.FindAllStringSubmatch(text, -1)
	if len(flags) < strings.Count(text, "node-labels") {
		return []string{"*"}
	}
	var keys []string
	for _, flag := range flags {
		for label := range strings.SplitSeq(flag[1], ",") {
			key, _, _ := strings.Cut(label, "=")
			if l.validateKey(key) != nil {
				return []string{"*"}
			}
			keys = append(keys, key)
		}
	}
	return keys
}

func addTaintFlags(l *loader, pool *model.Node, flags *terraform.Value) {
	for _, match := range taintsFlag.FindAllStringSubmatch(flags.PartialText(), -1) {
		for _, text := range commaSeparated(match[1]) {
			// One that does not parse holds an unknown value, or a variable of the shell.
			if taint, err := l.parseTaint(text); err == nil {
				addTaints(pool, model.Taint{Taint: taint, Pos: flags.Pos()})
			}
		}
	}
}
