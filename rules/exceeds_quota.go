package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/capacity"
	"github.com/schedlint/schedlint/internal/catalog"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

var exceedsQuota = Rule{
	Name:    "exceeds-quota",
	Summary: "A ResourceQuota of the namespace refuses some or all of the pods.",
	Default: model.Error,
	Doc: markdown(`
The API server accepts the controller and refuses the pods that pass a quota, so nothing shows as Pending.

| Case | Finding |
|---|---|
| The workload's own pods or claims need more than the quota allows | an error |
| A quota on CPU or memory applies, and a container states no such amount and gets no default | an error |
| Each workload fits, but the sum of the long-running ones does not | a warning for each |
| On GKE, a system PriorityClass is used outside the system's namespaces, with no quota for it | a warning |

A quota counts only the pods that match all its scopes. A Job counts as one pod, since its pods can take turns.

Raise the quota, ask for less, or run fewer replicas.`),
	example: example{
		files: nodesAndApp(`
nodes: [{name: a}]
`, `
apiVersion: v1
kind: ResourceQuota
metadata: {name: team}
spec:
  hard: {requests.cpu: 2}
---`+workloadManifest("StatefulSet", "db", `
replicas: 3`, `
containers: [{name: db, image: db, resources: {requests: {cpu: 1}}}]
`)),
		before: "  hard: {requests.cpu: 2}\n",
		after:  "  hard: {requests.cpu: 3}\n",
	},
	run: runExceedsQuota,
}

func runExceedsQuota(pass *Pass) {
	quotas := pass.Workloads.quotas
	if excess := quotas.Alone(pass.Placement); excess != nil {
		reportOwnExcess(pass, excess)
	} else if excess := quotas.Together(pass.Placement); excess != nil {
		reportSharedExcess(pass, excess)
	} else if lacksCriticalQuota(pass) {
		reportCriticalQuota(pass)
	}
}

func reportOwnExcess(pass *Pass, excess *capacity.Excess) {
	p := pass.Placement
	finding := pass.newFinding()
	finding.addUncertainties(quotaUncertainties(p)...)
	if excess.Unstated != nil {
		finding.addUncertainties(unseenDefaults(pass)...)
	} else if excess.Key.CountsClaims() {
		finding.addUncertainties(policiesThatMay(p, "change the claim", "PersistentVolumeClaim")...)
	}
	finding.Headline = finding.byCertainty("is refused by a quota", "may be refused by a quota")
	if at := excess.Unstated; at != nil {
		finding.At = p.Locate(at.Path("name"))
		finding.Label = "states no " + string(excess.Key)
		finding.note("%s limits %s, so every container must state it", finding.citeQuota(excess), excess.Key)
		finding.Help = "state it under the container's resources, or give the namespace a LimitRange with a default"
		pass.report(finding)
		return
	}
	finding.pointAtQuotaUse(excess)
	finding.noteExcess(excess)
	finding.Help = "raise the quota, or ask for less"
	if excess.PodsThatFit > 0 && excess.PodsThatFit < excess.Pods {
		never := finding.byCertainty("can never", "may never")
		finding.Headline = fmt.Sprintf("%s have more than %d of its %d pods", never, excess.PodsThatFit, excess.Pods)
		finding.Help = fmt.Sprintf("raise the quota, ask for less, or run at most %d", excess.PodsThatFit)
		finding.TooFewPlaces = true
		finding.Places = int(excess.PodsThatFit)
	}
	pass.report(finding)
}

func reportSharedExcess(pass *Pass, excess *capacity.Excess) {
	finding := pass.newFinding()
	finding.addUncertainties(orderDecides)
	finding.Headline = "does not fit in a quota beside the other workloads of its namespace"
	finding.pointAtQuotaUse(excess)
	finding.noteExcess(excess)
	finding.Help = "raise the quota, or ask for less"
	pass.report(finding)
}

// unseenDefaults says why a LimitRange that admission was not given may still supply an amount.
func unseenDefaults(pass *Pass) []string {
	p := pass.Placement
	uncertainties := policiesThatMay(p, "make a LimitRange with a default", "generate", "LimitRange")
	if pass.Declared.IsPartial {
		uncertainties = append(uncertainties, "a manifest that was not read may hold a LimitRange with a default")
	}
	for object := range pass.Declared.Find(catalog.Ref{Kind: "LimitRange", Namespace: p.Template.Object.Namespace}) {
		isApplied := pass.Objects.Find(func(other *model.Object) bool { return other == object }) != nil
		if !isApplied && !p.Template.Object.Precedes(object) {
			uncertainties = append(uncertainties, withPosition("LimitRange "+object.Name, object.Pos)+" may give a default")
		}
	}
	return uncertainties
}

const orderDecides = "the order of arrival decides which pod waits"

// quotaUncertainties says why a pod may count for another amount than its template shows.
func quotaUncertainties(p *placement.Placement) []string {
	uncertainties := p.MutationsOf(admission.Resources, admission.Replicas, admission.PriorityClassName, admission.Claims)
	for _, placeholder := range p.Template.Placeholders {
		if mayHoldAmounts(placeholder.Path) {
			text := fmt.Sprintf("%s holds %s, which is filled in later", placeholder.Path, placeholder.At.Str())
			uncertainties = append(uncertainties, text)
		}
	}
	return uncertainties
}

// mayHoldAmounts reports whether a path of the pod spec leads to requests or limits, or to something that holds them.
func mayHoldAmounts(path yamldoc.Path) bool {
	if len(path) == 0 || slices.ContainsFunc(path, func(step yamldoc.Step) bool { return step.Key == "resources" }) {
		return true
	}
	return len(path) <= 2 && (path[0].Key == "containers" || path[0].Key == "initContainers")
}

func (finding *findingBuilder) pointAtQuotaUse(excess *capacity.Excess) {
	p := finding.placement
	finding.At = cmp.Or(p.Locate(p.RequestPath(excess.Key.Resource())), p.Count.At)
	finding.Label = "counts towards " + string(excess.Key)
}

func (finding *findingBuilder) citeQuota(excess *capacity.Excess) string {
	object := excess.Quota.Object
	at := excess.Quota.Tree.Nearest(yamldoc.Keys("spec", "hard", string(excess.Key)))
	return finding.cite("ResourceQuota "+object.Name, at.Position())
}

// noteExcess says what a quota allows, and who needs more.
func (finding *findingBuilder) noteExcess(excess *capacity.Excess) {
	amount := func(value int64) string {
		if excess.Key.CountsObjects() {
			return strconv.FormatInt(value, 10)
		}
		return admission.Amount{Name: excess.Key.Resource(), Value: value}.Quantity()
	}
	finding.note("%s limits %s to %s", finding.citeQuota(excess), excess.Key, amount(excess.Hard))
	switch others := finding.citeWorkloads(excess.Users); {
	case others != "":
		finding.note("together with %s, it needs %s", others, amount(excess.Needed))
	case excess.Pods > 1 && excess.PerPod > 0:
		finding.note("each pod counts for %s, and it needs %s in all", amount(excess.PerPod), amount(excess.Needed))
	default:
		finding.note("it needs %s", amount(excess.Needed))
	}
}

// lacksCriticalQuota reports whether GKE refuses the pod for its system PriorityClass.
func lacksCriticalQuota(pass *Pass) bool {
	p := pass.Placement
	class := p.Pod.Priority.Class
	namespace := p.Template.Object.Namespace
	isSystemNamespace := namespace == "kube-system" || namespace == "gmp-system" || strings.HasPrefix(namespace, "gke-")
	if p.Cluster.Inventory.Provider != model.GKE || !admission.IsSystemClass(class) || isSystemNamespace {
		return false
	}
	for object := range pass.Declared.Find(catalog.Ref{Kind: "ResourceQuota", Namespace: namespace}) {
		var quota corev1.ResourceQuota
		if object.Root().Decode(&quota) != nil || capacity.CoversClass(&quota, class) {
			return false
		}
	}
	return !model.Unfilled(namespace) && !p.HasOwner()
}

func reportCriticalQuota(pass *Pass) {
	p := pass.Placement
	class := p.Pod.Priority.Class
	finding := pass.newFinding()
	finding.addUncertainties("such a quota may be made elsewhere")
	finding.Headline = "may be refused for want of a quota"
	finding.At = p.Locate(yamldoc.Keys("priorityClassName"))
	finding.Label = "needs a quota on GKE"
	finding.note("outside kube-system, GKE admits %s only where a ResourceQuota has that class as its scope", class)
	finding.Help = "add a ResourceQuota to the namespace " + p.Template.Object.Namespace + " with this spec"
	finding.HelpYAML = "hard: {pods: 1000}\nscopeSelector:\n  matchExpressions:\n" +
		"    - {scopeName: PriorityClass, operator: In, values: [" + class + "]}"
	pass.report(finding)
}
