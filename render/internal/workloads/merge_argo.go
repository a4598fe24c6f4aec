package workloads

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const argoGroup = "argoproj.io"

// IsArgoWorkflow reports whether an object is a workflow or a template of workflows.
func IsArgoWorkflow(o *model.Object) bool {
	kinds := []string{"Workflow", "CronWorkflow", "WorkflowTemplate", "ClusterWorkflowTemplate"}
	return slices.Contains(kinds, o.Kind) && o.Group() == argoGroup
}

// mergeRolloutRef gives a Rollout the pod of the workload that it refers to.
func mergeRolloutRef(b *templateBuilder) []*templateBuilder {
	ref := b.scope.base
	return b.templatesFrom(b.reader.referencedPeer(ref.value), ref.value.Get("kind").Str(), ref)
}

// mergeArgoTemplate handles one template of a workflow. Only some templates make a pod. Those inherit fields from
// the steps or DAG that calls them, and then from the workflow.
func mergeArgoTemplate(b *templateBuilder) []*templateBuilder {
	workflow := b.fallbackBlock()
	noteTemplateUse(b, workflow)
	if !makesPod(b.scope.base.value) {
		return podsOfSteps(b, b.scope.base)
	}
	isUnmounted := func(c model.Claim) bool { return !mounts(b.scope.base.value, c.Value.Name) }
	b.template.Claims = slices.DeleteFunc(b.template.Claims, isUnmounted)
	var builders []*templateBuilder
	for _, caller := range argoCallers(b, workflow) {
		called := b.clone()
		for _, field := range []string{nodeSelector, affinity, tolerations} {
			called.spec.remove(field)
			called.setFromFirst(field, b.scope.base.child(field),
				workflow.child("templateDefaults", field), caller.child(field), workflow.child(field))
		}
		if slices.ContainsFunc(builders, called.hasSamePlacement) {
			continue
		}
		if len(builders) > 0 {
			called.template.Name += " from " + caller.value.Get("name").Str()
		}
		builders = append(builders, called)
	}
	return builders
}

func makesPod(template *yamldoc.Node) bool {
	podKeys := []string{"container", "script", "containerSet", "resource", "data"}
	return slices.ContainsFunc(podKeys, func(key string) bool { return !template.Get(key).IsNull() })
}

func mounts(template *yamldoc.Node, volume string) bool {
	return slices.ContainsFunc([]string{"container", "script", "containerSet"}, func(key string) bool {
		return indexByName(template.Get(key, "volumeMounts").Items(), volume) >= 0
	})
}

// argoSteps returns the steps or DAG tasks of a template.
func argoSteps(template place) []place {
	all := template.child("dag", "tasks").items()
	for _, parallel := range template.child("steps").items() {
		all = append(all, parallel.items()...)
	}
	return all
}

// argoCallers returns the templates that call this one. If the workflow itself may call it, an empty place comes
// first.
func argoCallers(b *templateBuilder, workflow place) []place {
	const inlineDepth = 4 // Both steps[i][j].inline and dag.tasks[i].inline are four steps long.
	if path := b.scope.base.path; len(path) > inlineDepth && path[len(path)-1].Key == "inline" {
		enclosing := path[:len(path)-inlineDepth]
		return []place{{enclosing, b.scope.base.key, b.root().At(enclosing)}}
	}
	name := b.scope.base.value.Get("name").Str()
	callsIt := func(step place) bool { return step.value.Get("template").Str() == name }
	var callers []place
	for _, template := range workflow.child("templates").items() {
		if slices.ContainsFunc(argoSteps(template), callsIt) {
			callers = append(callers, template)
		}
	}
	calledByWorkflow := workflow.value.Get("entrypoint").Str() == name || workflow.value.Get("onExit").Str() == name
	if len(callers) == 0 || calledByWorkflow {
		return append([]place{{}}, callers...)
	}
	return callers
}

// podsOfSteps returns the pods that the steps of a template make without naming another template of the
// same workflow: those written inline, and those that come from a WorkflowTemplate.
func podsOfSteps(b *templateBuilder, template place) []*templateBuilder {
	var builders []*templateBuilder
	for _, step := range argoSteps(template) {
		name := b.template.Name + "." + step.value.Get("name").Str()
		if inline := step.child("inline"); !inline.value.IsEmpty() {
			for _, inner := range b.reader.applyLayout(b.layout, scope{b.scope.root, inline}) {
				inner.template.Name = name
				builders = append(builders, inner)
			}
		}
		if ref := step.child("templateRef"); !ref.value.IsEmpty() {
			referring := b.clone()
			referring.template.Name = name
			referring.template.Claims = nil
			builders = append(builders, placementForReference(referring, ref)...)
		}
	}
	return builders
}

// mergeWorkflowRef handles a workflow that runs a WorkflowTemplate.
func mergeWorkflowRef(b *templateBuilder) []*templateBuilder {
	return placementForReference(b, b.scope.base)
}

// placementForReference handles a workflow that runs the templates of another object. It returns the placement
// that the workflow passes to them, if there is any. The templates themselves are checked in their own object.
func placementForReference(b *templateBuilder, ref place) []*templateBuilder {
	kind := "WorkflowTemplate"
	namespace := b.reader.object.Namespace
	name := ref.value.Get("name").Str()
	if ref.value.Get("clusterScope").IsTrue() {
		kind = "ClusterWorkflowTemplate"
		namespace = ""
	}
	if hasPlacement(b.spec.tree) {
		b.addUncertainty(fmt.Sprintf("its pods come from %s %s, whose own placement wins", kind, name))
		return []*templateBuilder{b}
	}
	isSelf := b.reader.object.Kind == kind && b.reader.object.Name == name
	if !isSelf && b.reader.peer(argoGroup, kind, namespace, name) == nil {
		b.reader.reportMissingReference(kind, ref)
	}
	return nil
}

// noteTemplateUse notes that a WorkflowTemplate's pods may get their placement from whoever runs it.
func noteTemplateUse(b *templateBuilder, workflow place) {
	if kind := b.reader.object.Kind; kind != "WorkflowTemplate" && kind != "ClusterWorkflowTemplate" {
		return
	}
	template := b.scope.base.value
	if !template.Get(tolerations).IsEmpty() && hasPlacement(without(template, tolerations)) {
		// The template states both where it runs and what it tolerates, and its own fields win.
		return
	}
	if workflow.value.Get("entrypoint").IsEmpty() {
		b.addUncertainty("it has no entrypoint, so another workflow runs it and may give it other tolerations")
	}
	for _, peer := range b.reader.peers {
		if !peer.Is(argoGroup, "Workflow") && !peer.Is(argoGroup, "CronWorkflow") {
			continue
		}
		spec := peer.Root().Get("spec")
		if peer.Kind == "CronWorkflow" {
			spec = spec.Get("workflowSpec")
		}
		runsIt := spec.Get("workflowTemplateRef", "name").Str() == b.reader.object.Name
		changesPlacement := hasPlacement(spec) || !spec.Get("podSpecPatch").IsEmpty()
		if runsIt && changesPlacement {
			b.addUncertainty(fmt.Sprintf("%s %s runs it with a placement of its own", peer.Kind, peer.Name))
		}
	}
}
