package capacity

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

// A QuotaLimit is one key of one ResourceQuota.
type QuotaLimit struct {
	Quota model.Declared[corev1.ResourceQuota]
	Key   QuotaKey
	Hard  int64

	// sum is nil until it is needed.
	sum *quotaSum
}

// A quotaSum is what all long-running pods and declared claims of a namespace count towards a limit.
type quotaSum struct {
	used int64
	// users are the workloads that count, the largest first.
	users  []*model.Template
	byUser map[*model.Template]int64
}

// An Excess says that a quota refuses some pod or claim of a workload.
type Excess struct {
	*QuotaLimit
	// Unstated is set if a container leaves out the amount that the limit demands. The rest is then zero.
	Unstated *admission.ContainerIndex
	// Needed is more than Hard. It is the sum of the Users, or with none what the workload needs by itself.
	Needed int64
	Users  []*model.Template
	// PerPod is what each of the workload's Pods counts, and PodsThatFit how many of them the quota admits.
	PerPod, Pods, PodsThatFit int64
}

// Quotas compares workloads with the ResourceQuotas of their namespaces. It is not safe for concurrent use.
type Quotas struct {
	byNamespace func() map[string][]*placement.Placement
	// isRefused reports whether something other than a quota keeps a workload's pods from being made.
	isRefused func(*placement.Placement) bool
	// limits holds the limits by namespace. A hook may have other objects than the rest.
	limits map[*model.Resources]map[string][]*QuotaLimit
}

// NewQuotas takes a function that lists the workloads of each namespace.
func NewQuotas(byNamespace func() map[string][]*placement.Placement, isRefused func(*placement.Placement) bool,
) *Quotas {
	return &Quotas{byNamespace, isRefused, map[*model.Resources]map[string][]*QuotaLimit{}}
}

// limitsOn returns none for a workload that makes no pod.
func (q *Quotas) limitsOn(p *placement.Placement) []*QuotaLimit {
	objects := p.Objects()
	if len(objects.Quotas) == 0 {
		return nil
	}
	if q.limits[objects] == nil {
		q.limits[objects] = limitsByNamespace(objects.Quotas)
	}
	limits := q.limits[objects][p.Template.Object.Namespace]
	if len(limits) == 0 || p.FailsAt == placement.Admission || podsAtOnce(p) == 0 || p.HasOwner() {
		return nil
	}
	return limits
}

func limitsByNamespace(declared []model.Declared[corev1.ResourceQuota]) map[string][]*QuotaLimit {
	latest := map[string]model.Declared[corev1.ResourceQuota]{}
	for _, quota := range declared {
		latest[quota.Value.Namespace+"/"+quota.Value.Name] = quota
	}
	limits := map[string][]*QuotaLimit{}
	for _, name := range slices.Sorted(maps.Keys(latest)) {
		quota := latest[name]
		if !isAccepted(quota.Value) {
			continue
		}
		for _, key := range slices.Sorted(maps.Keys(quota.Value.Spec.Hard)) {
			hard := admission.NewAmount(QuotaKey(key).Resource(), quota.Value.Spec.Hard[key])
			limit := &QuotaLimit{Quota: quota, Key: QuotaKey(key), Hard: hard.Value}
			limits[quota.Value.Namespace] = append(limits[quota.Value.Namespace], limit)
		}
	}
	return limits
}

// Alone returns the limit that admits the fewest of a workload's pods in an empty namespace, or nil if all fit.
func (q *Quotas) Alone(p *placement.Placement) *Excess {
	var worst *Excess
	for _, limit := range q.limitsOn(p) {
		if at, isUnstated := unstatedAmount(p, limit.Key); isUnstated && isInScope(limit.Quota.Value, p) {
			return &Excess{QuotaLimit: limit, Unstated: &at}
		}
		u := usageOf(p, limit.Quota.Value, limit.Key)
		excess := Excess{QuotaLimit: limit, PerPod: u.perPod, Pods: podsAtOnce(p)}
		excess.Needed = add(u.total(excess.Pods), u.sharedClaims)
		if excess.Needed <= max(0, limit.Hard) {
			continue
		}
		if u.perPod > 0 {
			excess.PodsThatFit = max(0, limit.Hard-add(u.object, u.sharedClaims)) / u.perPod
		}
		if worst == nil || excess.PodsThatFit < worst.PodsThatFit {
			worst = new(excess)
		}
	}
	return worst
}

// admitsNoPod reports whether a quota refuses even the first pod of a workload.
func (q *Quotas) admitsNoPod(p *placement.Placement) bool {
	excess := q.Alone(p)
	return excess != nil && excess.PodsThatFit == 0
}

// Together returns a limit that is too low for the workload beside the long-running pods of the others, or nil.
func (q *Quotas) Together(p *placement.Placement) *Excess {
	return q.withExtra(p, func(limit *QuotaLimit, u usage) (int64, bool) {
		counts := u.perPod+u.object+u.sharedClaims > 0
		if IsLongRunning(p) {
			return 0, counts
		}
		return u.perPod - q.sumOf(limit, p).usedAfter(p), counts
	})
}

// DuringUpdate returns a limit that leaves nothing for the new ReplicaSet or the surge pod of an update, or nil.
func (q *Quotas) DuringUpdate(p *placement.Placement) *Excess {
	if len(q.limitsOn(p)) == 0 || q.Together(p) != nil {
		return nil
	}
	return q.withExtra(p, func(limit *QuotaLimit, u usage) (int64, bool) {
		if limit.Key == replicaSetsKey {
			return 1, p.Template.Controller == model.Deployment && u.object > 0
		}
		extra := u.perPod
		if p.Count.MayBeIdle() {
			extra = multiply(u.perPod, podsAtOnce(p)+1) // Its old pods are not in the sum.
		}
		return extra, u.perPod > 0 && NeedsSurgePod(p)
	})
}

// withExtra tries each limit with some more than the sum. ExtraFor reports false for a limit that does not matter.
func (q *Quotas) withExtra(p *placement.Placement, extraFor func(*QuotaLimit, usage) (int64, bool)) *Excess {
	for _, limit := range q.limitsOn(p) {
		u := usageOf(p, limit.Quota.Value, limit.Key)
		extra, matters := extraFor(limit, u)
		if !matters {
			continue
		}
		sum := q.sumOf(limit, p)
		if extra > limit.Hard-sum.used {
			return &Excess{QuotaLimit: limit, Needed: sum.plus(extra), Users: sum.users, PerPod: u.perPod, Pods: podsAtOnce(p)}
		}
	}
	return nil
}

// plus returns the sum with an amount added, which may be negative.
func (s *quotaSum) plus(extra int64) int64 {
	if extra < 0 {
		return max(0, s.used+extra)
	}
	return add(s.used, extra)
}

// usedAfter returns the part of the sum that is made only after a hook has finished for good.
func (s *quotaSum) usedAfter(hook *placement.Placement) int64 {
	if !hook.Template.Object.IsHook() {
		return 0
	}
	var later int64
	for _, user := range s.users {
		if hook.Template.Object.NeverMeets(user.Object) {
			later = add(later, s.byUser[user])
		}
	}
	return later
}

// sumOf adds up a limit's namespace. The placement is any that the limit applies to.
func (q *Quotas) sumOf(limit *QuotaLimit, asking *placement.Placement) *quotaSum {
	if limit.sum != nil {
		return limit.sum
	}
	quota := limit.Quota.Value
	sum := &quotaSum{byUser: map[*model.Template]int64{}}
	workloads := distinct(slices.Clone(q.byNamespace()[quota.Namespace]))
	for _, p := range workloads {
		if used := q.lastingUse(limit, p); used != 0 {
			sum.byUser[p.Template] = used
			sum.used = add(sum.used, used)
		}
	}
	users := largestFirst(workloads, func(p *placement.Placement) int64 { return sum.byUser[p.Template] })
	sum.users = Templates(users)
	if limit.Key.CountsClaims() && len(scopesOf(quota)) == 0 {
		sum.used = add(sum.used, declaredClaims(limit, asking))
	}
	limit.sum = sum
	return sum
}

// lastingUse returns what a workload keeps of a limit. One whose pods are refused keeps nothing.
func (q *Quotas) lastingUse(limit *QuotaLimit, p *placement.Placement) int64 {
	if p.FailsAt == placement.Admission {
		return 0
	}
	pods := podsAtOnce(p)
	if !IsLongRunning(p) {
		pods = 0
	}
	used := usageOf(p, limit.Quota.Value, limit.Key).total(pods)
	if used == 0 || q.isRefused(p) || q.admitsNoPod(p) {
		return 0
	}
	return used
}

// declaredClaims adds up the declared claims of a limit's namespace, but for those that could never be made.
func declaredClaims(limit *QuotaLimit, asking *placement.Placement) int64 {
	byName := map[string]int64{}
	for _, claim := range asking.Objects().Claims {
		if claim.Value.Namespace == limit.Quota.Value.Namespace {
			byName[claim.Value.Name] = limit.Key.ofClaim(claim.Value, asking.ClassOf(claim.Value))
		}
	}
	var total int64
	for _, used := range byName {
		if used <= limit.Hard {
			total = add(total, used)
		}
	}
	return total
}
