package trial

// maxBisections is the number of times that one call of Bisect may call its function.
const maxBisections = 16

// Bisect tries all the candidates at once. If try reports that some of them spoiled the trial, it tries
// each half in the same way. It reports whether it ended below its limit of tries.
func Bisect[T any](candidates []T, try func([]T) (spoiled bool)) (complete bool) {
	triesLeft := maxBisections
	var visit func([]T)
	visit = func(group []T) {
		if len(group) == 0 || triesLeft == 0 {
			return
		}
		triesLeft--
		spoiled := try(group)
		if spoiled && len(group) > 1 {
			half := len(group) / 2
			visit(group[:half])
			visit(group[half:])
		}
	}
	visit(candidates)
	return triesLeft > 0
}
