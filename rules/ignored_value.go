package rules

import "github.com/schedlint/schedlint/internal/model"

// IgnoredValue is the name of the one rule that Check does not run.
const IgnoredValue = "ignored-value"

// ignoredValue has no run function. Finding it takes another render of the chart, which rules cannot do.
var ignoredValue = Rule{
	Name:    IgnoredValue,
	Summary: "A scheduling value that you set for a chart changes nothing.",
	Default: model.Warning,
	Doc: markdown(`
Helm accepts any key in a values file. A toleration under a key that no template reads, or under the wrong
name for a subchart, never reaches a pod. The rule renders the chart again with the value changed, and
reports it if the output stays the same. Values for parts of the chart that are switched off are left alone.

The finding stands on the workload that the value would fix, else on the chart. Move the value to the key
that it names: that key is suggested only after a render has shown that it works.`),
	example: example{
		files: []exampleFile{
			{"nodes.yaml", webAndDB},
			{"chart/Chart.yaml", "\napiVersion: v2\nname: app\nversion: 1.0.0\n"},
			{"chart/values.yaml", "\ndb:\n  tolerations: []\n"},
			{"chart/templates/pod.yaml", podManifest(`
nodeSelector: {pool: db}
tolerations: {{ toJson .Values.db.tolerations }}
containers: [{name: app, image: app}]
`)},
			{"prod.yaml", "\ndatabase:\n  tolerations: [{key: dedicated, value: db, effect: NoSchedule}]\n"},
		},
		arguments: "chart -f prod.yaml",
		before:    "database:\n",
		after:     "db:\n",
	},
}
