package workloads

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

const (
	notebookContainer = "notebook"
	spawnerOverride   = "kubespawner_override"
)

// spawnerSettings maps each setting of KubeSpawner that affects scheduling to its path under singleuser.
var spawnerSettings = map[string][]string{
	snakeNodeSelector:           {nodeSelector},
	tolerations:                 {extraTolerations},
	"node_affinity_required":    {"extraNodeAffinity", "required"},
	"cpu_guarantee":             {"cpu", "guarantee"},
	"cpu_limit":                 {"cpu", "limit"},
	"mem_guarantee":             {"memory", "guarantee"},
	"mem_limit":                 {"memory", "limit"},
	"extra_resource_guarantees": {"extraResource", "guarantees"},
	"extra_resource_limits":     {"extraResource", "limits"},
}

// mergeJupyterHub returns the pods that the hub spawns for its users, from the values of its chart. There is one
// for each profile, or choice in a profile, that changes the scheduling, and one for all the others.
func mergeJupyterHub(b *templateBuilder) []*templateBuilder {
	values := b.scope.base
	user := values.child("singleuser")
	b.reader.noteRead(values)
	settings := spawnerDefaults(values)
	profiles := user.child("profileList").items()
	var builders []*templateBuilder
	spawnsDefault := len(profiles) == 0
	for _, profile := range profiles {
		for _, chain := range profileVariants(profile) {
			if slices.ContainsFunc(chain, changesScheduling) {
				builders = append(builders, userPod(b, settings, chain))
			} else {
				spawnsDefault = true
			}
		}
	}
	if spawnsDefault {
		builders = slices.Insert(builders, 0, userPod(b, settings, []place{user}))
	}
	return builders
}

// spawnerDefaults returns a map of the spawner's settings, as the chart's own configuration fills them in.
func spawnerDefaults(values place) *yamldoc.Node {
	user := values.child("singleuser")
	var settings *yamldoc.Node
	for setting, path := range spawnerSettings {
		if at := user.child(path...); !at.value.IsEmpty() {
			settings = put(settings, at.key, at.value, setting)
		}
	}
	pods := values.value.Get("scheduling", "userPods")
	shared := pods.Get(tolerations)
	if shared == nil {
		// These are the chart's defaults, which the values of an absent chart do not show.
		shared = yamldoc.FromValue([]any{
			map[string]any{"key": "hub.jupyter.org/dedicated", "value": "user", "effect": "NoSchedule"},
			map[string]any{"key": "hub.jupyter.org_dedicated", "value": "user", "effect": "NoSchedule"},
		}, user.key.Pos)
	}
	if all := concatLists(settings.Get(tolerations), shared); !all.IsEmpty() {
		settings = put(settings, user.child(extraTolerations).key, all, tolerations)
	}
	if purpose := pods.Get(nodeAffinity, "matchNodePurpose"); purpose.Str() == "require" {
		term := yamldoc.FromValue([]any{map[string]any{"matchExpressions": []any{
			map[string]any{"key": "hub.jupyter.org/node-purpose", "operator": "In", "values": []any{"user"}},
		}}}, purpose.Pos)
		terms := concatLists(settings.Get("node_affinity_required"), term)
		settings = put(settings, purpose, terms, "node_affinity_required")
	}
	return settings
}

// profileVariants returns, for each way to spawn a profile, the places whose overrides apply in order. The last
// gives the variant its name. Each choice is combined only with the defaults of the other options.
func profileVariants(profile place) [][]place {
	var options [][]place
	for _, option := range profile.child("profile_options").entries() {
		if choices := option.child("choices").entries(); slices.ContainsFunc(choices, changesScheduling) {
			options = append(options, choices)
		}
	}
	if len(options) == 0 {
		return [][]place{{profile}}
	}
	var variants [][]place
	for i, choices := range options {
		chain := []place{profile}
		for _, other := range slices.Concat(options[:i], options[i+1:]) {
			isDefault := func(choice place) bool { return choice.value.Get("default").IsTrue() }
			chain = append(chain, other[max(0, slices.IndexFunc(other, isDefault))])
		}
		for _, choice := range choices {
			variants = append(variants, slices.Concat(chain, []place{choice}))
		}
	}
	return variants
}

func changesScheduling(at place) bool {
	return slices.ContainsFunc(at.child(spawnerOverride).entries(), func(setting place) bool {
		return spawnerSettings[setting.key.Text] != nil
	})
}

// userPod returns the pod that the spawner makes from its settings after some overrides.
func userPod(hub *templateBuilder, defaults *yamldoc.Node, chain []place) *templateBuilder {
	b := hub.clone()
	last := chain[len(chain)-1]
	b.template.Name = last.path[len(b.scope.base.path):].String()
	b.template.At = last.key
	b.location.block = last.path
	b.location.override = last.path.Key(spawnerOverride)
	settings := place{key: last.key, value: defaults}
	for _, at := range chain {
		// As in Helm, maps are merged and a null removes a key.
		override := at.value.Get(spawnerOverride)
		if override.Is(yamldoc.Map) {
			settings.value = yamldoc.Merge(settings.value, override)
		}
		if !override.Get("extra_pod_config").IsEmpty() {
			b.addUncertainty("the profile's extra_pod_config may change the pod")
		}
	}
	selector := settings.child(snakeNodeSelector)
	selector.value = withoutNulls(selector.value)
	b.spec.inherit(nodeSelector, selector)
	b.spec.inherit(tolerations, settings.child(tolerations))
	if terms := settings.value.Get("node_affinity_required").Items(); len(terms) > 0 {
		b.spec.setNodeTerms(terms)
	}
	b.spec.setAmounts(notebookContainer, spawnerAmounts(settings))
	return b
}

func spawnerAmounts(settings place) []amount {
	amounts := []amount{
		{"requests", "cpu", settings.child("cpu_guarantee")},
		{"limits", "cpu", settings.child("cpu_limit")},
		{"requests", "memory", inBytes(settings.child("mem_guarantee"))},
		{"limits", "memory", inBytes(settings.child("mem_limit"))},
	}
	for _, at := range settings.child("extra_resource_guarantees").entries() {
		amounts = append(amounts, amount{"requests", at.key.Text, at})
	}
	for _, at := range settings.child("extra_resource_limits").entries() {
		amounts = append(amounts, amount{"limits", at.key.Text, at})
	}
	// The spawner leaves out an amount of zero.
	return slices.DeleteFunc(amounts, func(a amount) bool { return a.from.value.Str() == "0" })
}

// inBytes converts a size as JupyterHub reads it, where K, M, G and T are powers of 1024.
func inBytes(size place) place {
	written := size.value.Str()
	digits := strings.TrimRight(written, "KMGT")
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil || len(written) != len(digits)+1 {
		return size
	}
	power := strings.Index("KMGT", written[len(digits):]) + 1
	bytes := resource.NewQuantity(int64(number*math.Pow(1024, float64(power))), resource.BinarySI)
	size.value = text(bytes.String(), size.value.Pos)
	return size
}
