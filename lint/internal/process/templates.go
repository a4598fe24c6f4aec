package process

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	_ "unsafe" // For go:linkname.

	_ "github.com/Masterminds/sprig/v3" // It defines the table that templateFunctions links to.

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/repeatable"
)

// templateFunctions is the table that Helm copies its functions from. Helm 3 offers no way to replace one,
// and a single call such as repeat can ask for more memory than the system will grant, which kills the
// process before any watchdog can name the chart.
//
//go:linkname templateFunctions github.com/Masterminds/sprig/v3.genericMap
var templateFunctions map[string]any

// makeTemplateFunctionsRepeatable has a chart's random and clock functions give the same results on each run.
func makeTemplateFunctionsRepeatable() {
	if templateFunctions != nil {
		repeatable.Replace(templateFunctions)
	}
}

// boundTemplateFunctions wraps the functions that can return far more than they are given. Each then refuses a
// result that is larger than the limit on a release's whole output. Only that target fails, and the error
// gives the template's line.
func boundTemplateFunctions() {
	boundByCount("repeat", func(count int, text string) float64 { return product(count, len(text)) })
	for _, name := range []string{"indent", "nindent"} {
		boundByCount(name, func(spaces int, text string) float64 {
			lines := strings.Count(text, "\n") + 1
			return product(spaces, lines)
		})
	}
	for _, name := range []string{"randAlpha", "randAlphaNum", "randAscii", "randNumeric"} {
		bound(name, func(next func(int) string) func(int) string {
			return func(count int) string {
				checkSize(float64(count))
				return next(count)
			}
		})
	}
	bound("randBytes", func(next func(int) (string, error)) func(int) (string, error) {
		return func(count int) (string, error) {
			checkSize(float64(count))
			return next(count)
		}
	})
	bound("until", func(next func(int) []int) func(int) []int {
		return func(count int) []int {
			checkSize(math.Abs(product(count, bytesPerInt)))
			return next(count)
		}
	})
	bound("replace", func(next func(from, to, text string) string) func(from, to, text string) string {
		return func(from, to, text string) string {
			checkSize(product(strings.Count(text, from), len(to)))
			return next(from, to, text)
		}
	})
	bound("join", func(next func(string, any) string) func(string, any) string {
		return func(separator string, list any) string {
			if items := reflect.ValueOf(list); items.Kind() == reflect.Slice {
				checkSize(product(items.Len(), len(separator)) + textSize(list))
			}
			return next(separator, list)
		}
	})
	boundConcatenations()
}

// boundConcatenations stops a string that is doubled in a loop long before it fills the memory.
func boundConcatenations() {
	if templateFunctions == nil {
		return
	}
	// These two are built into text/template. An entry in the table overrides the built-in function.
	templateFunctions["print"] = fmt.Sprint
	templateFunctions["printf"] = func(format string, values ...any) string {
		checkSize(textSize(values))
		return fmt.Sprintf(format, values...)
	}
	for _, name := range []string{"print", "cat", "quote", "squote"} {
		bound(name, func(next func(...any) string) func(...any) string {
			return func(values ...any) string {
				checkSize(textSize(values))
				return next(values...)
			}
		})
	}
}

const bytesPerInt = 8

// bound replaces a function in the table with what wrap makes of it.
func bound[F any](name string, wrap func(F) F) {
	if original, ok := templateFunctions[name].(F); ok {
		templateFunctions[name] = wrap(original)
	}
}

func boundByCount(name string, size func(int, string) float64) {
	bound(name, func(next func(int, string) string) func(int, string) string {
		return func(count int, text string) string {
			checkSize(size(count, text))
			return next(count, text)
		}
	})
}

// product multiplies as floats, so that huge counts cannot overflow.
func product(a, b int) float64 { return float64(a) * float64(b) }

// textSize adds up the lengths of the strings in a list.
func textSize(list any) (size float64) {
	values, _ := list.([]any)
	for _, value := range values {
		text, _ := value.(string)
		size += float64(len(text))
	}
	return size
}

// checkSize panics if a result would be too large. text/template turns the panic into an error.
func checkSize(bytes float64) {
	if bytes > files.MaxSize {
		panic(fmt.Errorf("its result %w", files.ErrTooLarge))
	}
}
