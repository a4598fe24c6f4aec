package workloads

import "testing"

const release = "helm.toolkit.fluxcd.io/v2 HelmRelease"

func TestPlacementBlocksInValues(t *testing.T) {
	const selector = "nodeSelector: {a: b}"
	for _, c := range []templateCase{
		{
			"a block is named by its path", "{" + selector + ", db: {pools: [{tolerations: [{key: a}]}]}}",
			lines("# selects a=b uncertain", "#db.pools[0] tolerates a uncertain"),
		},
		{
			"resources count beside a placement only",
			"{a: {resources: {limits: {cpu: 1}}}, b: {" + selector + ", resources: {limits: {cpu: 1}}}}",
			lines("#b selects a=b main limits cpu=1 uncertain"),
		},
		{
			"global tolerations count for the siblings", "{global: {tolerations: [{key: g}]}, web: {" + selector + "}}",
			lines("#global tolerates g uncertain", "#web selects a=b tolerates g uncertain"),
		},
		{
			"but not outside their chart",
			"{sub: {defaultPodOptions: {tolerations: [{key: g}]}}, web: {" + selector + "}}",
			lines("#sub.defaultPodOptions tolerates g uncertain", "#web selects a=b uncertain"),
		},
		{
			"a shared selector may be tolerated by each part",
			"{global: {" + selector + "}, web: {tolerations: [{key: w}]}}",
			lines("#global selects a=b tolerates w uncertain", "#web tolerates w uncertain"),
		},
		{
			"a default backend is a part like any other",
			"{defaultBackend: {tolerations: [{key: g}]}, web: {" + selector + "}}",
			lines("#defaultBackend tolerates g uncertain", "#web selects a=b uncertain"),
		},
		{"a part that is switched off raises nothing", "{web: {enabled: false, pod: {" + selector + "}}}", nil},
		{"empty fields raise nothing", "{nodeSelector: {}, tolerations: [], affinity: null}", nil},
		{"a null removes a default", "{nodeSelector: {a: b, os: null}}", lines("# selects a=b uncertain")},
		{
			"a template raises nothing",
			`{a: {nodeSelector: {a: "{{ .Values.a }}"}}, b: {affinity: "podAffinity: {}"}}`, nil,
		},
		{
			"a shape of the chart's own raises nothing",
			"{a: {nodeSelector: {matchLabels: {a: b}}}, b: {affinity: {type: hard}}, " +
				"c: {topologySpreadConstraints: [{topologyKey: z}]}}",
			nil,
		},
		{"tolerations that cannot be read may be the needed ones", "{" + selector + `, tolerations: "- key: a"}`, nil},
		{"so may shared ones", `{global: {tolerations: "${ALL}"}, web: {` + selector + "}}", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			o := objectsIn(t, object(release, "{values: "+c.manifest+"}"))[0]
			expectLines(t, summaries(new(Table).FromValues(o, o.Root().Get("spec", "values"))), c.want)
		})
	}
}

func TestTolerationsGoIntoValuesOnlyIfTheReleaseHoldsThem(t *testing.T) {
	const values = "{web: {nodeSelector: {a: b}}}"
	o := objectsIn(t, object(release, "{values: "+values+"}"))[0]
	inline := new(Table).FromValues(o, o.Root().Get("spec", "values"))[0]
	apart := new(Table).FromValues(o, parse(t, values))[0]
	expectLines(
		t, lines(inline.TolerationsPath.String(), apart.TolerationsPath.String()),
		lines("spec.values.web.tolerations", ""),
	)
}
