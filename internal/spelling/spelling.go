// Package spelling finds what a misspelt word was meant to be, and spells plurals.
package spelling

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate most like the word, however unlike, or "" if there is none.
func Nearest(word string, candidates []string) string {
	nearest := ""
	least := 0
	for i, candidate := range candidates {
		if d := distance(word, candidate); i == 0 || d < least {
			nearest = candidate
			least = d
		}
	}
	return nearest
}

// Close reports whether two words differ only in letter case or by a small typing error.
func Close(a, b string) bool {
	shorter := min(len(a), len(b))
	return max(len(a), len(b))-shorter <= 2 && distance(a, b) <= min(shorter/3, 2)
}

func distance(a, b string) int {
	const longest = 400 // No Kubernetes name is longer, and the cost grows with the square.
	a = strings.ToLower(a[:min(len(a), longest)])
	b = strings.ToLower(b[:min(len(b), longest)])
	return levenshtein.ComputeDistance(a, b)
}

// Count writes a number with its noun: "1 node", "2 nodes".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// ShortList joins the first limit names and counts the rest. It never says "and 1 more", but gives that name.
func ShortList(names []string, limit int) string { return NameSome(names, len(names), limit) }

// NameSome is ShortList for a list of count names, of which only the first limit+1 need be given.
func NameSome(names []string, count, limit int) string {
	if count <= limit+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), count-limit)
}
