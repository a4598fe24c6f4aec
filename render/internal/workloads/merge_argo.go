package workloads

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const argoGroup = "argoproj.io"

// mergeRolloutRef gives a Rollout the pod of the workload that it refers to.
func mergeRolloutRef(d *draft) []*draft {
	ref := d.base
	return d.borrow(d.referent(ref.value), ref.value.Get("kind").Str(), ref)
}

// mergeArgoTemplate handles one of a workflow's templates. Only some make a pod, and those inherit
// from the steps or DAG that calls them before they inherit from the workflow.
func mergeArgoTemplate(d *draft) []*draft {
	workflow := d.fallbackBlock()
	d.doubtTemplateUse(workflow)
	if !makesPod(d.base.value) {
		return d.stepsOf(d.base)
	}
	d.Claims = slices.DeleteFunc(d.Claims, func(c model.Claim) bool { return !mounts(d.base.value, c.Value.Name) })
	var drafts []*draft
	for _, caller := range d.callers(workflow) {
		called := d.clone()
		for _, field := range []string{nodeSelector, affinity, tolerations} {
			called.spec = without(called.spec, field)
			called.takeFirst(field, d.base.child(field), workflow.child("templateDefaults", field), caller.child(field), workflow.child(field))
		}
		if slices.ContainsFunc(drafts, called.placedAs) {
			continue
		}
		if len(drafts) > 0 {
			called.Name += " from " + caller.value.Get("name").Str()
		}
		drafts = append(drafts, called)
	}
	return drafts
}

func (d *draft) placedAs(other *draft) bool {
	return !slices.ContainsFunc(coreFields, func(field string) bool { return d.get(field) != other.get(field) })
}

func makesPod(template *yamldoc.Node) bool {
	return slices.ContainsFunc([]string{"container", "script", "containerSet", "resource", "data"}, func(key string) bool {
		return !template.Get(key).IsNull()
	})
}

func mounts(template *yamldoc.Node, volume string) bool {
	return slices.ContainsFunc([]string{"container", "script", "containerSet"}, func(key string) bool {
		return indexByName(template.Get(key, "volumeMounts").Items(), volume) >= 0
	})
}

// steps returns the steps or DAG tasks of a template.
func steps(template place) []place {
	all := template.child("dag", "tasks").items()
	for _, parallel := range template.child("steps").items() {
		all = append(all, parallel.items()...)
	}
	return all
}

// callers returns the templates that call this one, after an empty place if the workflow itself may.
func (d *draft) callers(workflow place) []place {
	const inlineDepth = 4 // Both steps[i][j].inline and dag.tasks[i].inline.
	if path := d.base.path; len(path) > inlineDepth && path[len(path)-1].Key == "inline" {
		enclosing := path[:len(path)-inlineDepth]
		return []place{{enclosing, d.base.key, d.scope.root.value.At(enclosing)}}
	}
	name := d.base.value.Get("name").Str()
	callers := slices.DeleteFunc(workflow.child("templates").items(), func(template place) bool {
		return !slices.ContainsFunc(steps(template), func(step place) bool { return step.value.Get("template").Str() == name })
	})
	if len(callers) == 0 || workflow.value.Get("entrypoint").Str() == name || workflow.value.Get("onExit").Str() == name {
		return append([]place{{}}, callers...)
	}
	return callers
}

// stepsOf returns the pods that the steps of a template make without naming another template of the
// same workflow: those written inline, and those that come from a WorkflowTemplate.
func (d *draft) stepsOf(template place) []*draft {
	var drafts []*draft
	for _, step := range steps(template) {
		name := d.Name + "." + step.value.Get("name").Str()
		if inline := step.child("inline"); !inline.value.IsEmpty() {
			for _, inner := range d.follow(d.layout, scope{d.scope.root, inline}) {
				inner.Name = name
				drafts = append(drafts, inner)
			}
		}
		if ref := step.child("templateRef"); !ref.value.IsEmpty() {
			referring := d.clone()
			referring.Name = name
			referring.Claims = nil
			drafts = append(drafts, referring.runningTemplatesOf(ref)...)
		}
	}
	return drafts
}

// mergeWorkflowRef handles a workflow that runs a WorkflowTemplate.
func mergeWorkflowRef(d *draft) []*draft { return d.runningTemplatesOf(d.base) }

// runningTemplatesOf judges the placement that a workflow hands to the templates of another object.
// With none to hand, they are judged where they stand.
func (d *draft) runningTemplatesOf(ref place) []*draft {
	kind := "WorkflowTemplate"
	namespace := d.object.Namespace
	name := ref.value.Get("name").Str()
	if ref.value.Get("clusterScope").IsTrue() {
		kind = "ClusterWorkflowTemplate"
		namespace = ""
	}
	if hasPlacement(d.spec) {
		d.addDoubt(fmt.Sprintf("its pods come from %s %s, whose own placement wins", kind, name))
		return []*draft{d}
	}
	if isSelf := d.object.Kind == kind && d.object.Name == name; !isSelf && d.peer(argoGroup, kind, namespace, name) == nil {
		d.skipReference(kind, ref)
	}
	return nil
}

// doubtTemplateUse notes that a WorkflowTemplate's pods may get their placement from whoever runs it.
func (d *draft) doubtTemplateUse(workflow place) {
	if kind := d.object.Kind; kind != "WorkflowTemplate" && kind != "ClusterWorkflowTemplate" {
		return
	}
	if !d.base.value.Get(tolerations).IsEmpty() && hasPlacement(without(d.base.value, tolerations)) {
		return
	}
	if workflow.value.Get("entrypoint").IsEmpty() {
		d.addDoubt("it has no entrypoint, so another workflow runs it and may give it other tolerations")
	}
	for _, peer := range d.peers {
		if !peer.Is(argoGroup, "Workflow") && !peer.Is(argoGroup, "CronWorkflow") {
			continue
		}
		spec := peer.Root().Get("spec")
		if peer.Kind == "CronWorkflow" {
			spec = spec.Get("workflowSpec")
		}
		if spec.Get("workflowTemplateRef", "name").Str() == d.object.Name && (hasPlacement(spec) || !spec.Get("podSpecPatch").IsEmpty()) {
			d.addDoubt(fmt.Sprintf("%s %s runs it with a placement of its own", peer.Kind, peer.Name))
		}
	}
}
