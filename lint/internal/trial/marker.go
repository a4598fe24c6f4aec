package trial

import (
	"regexp"
	"strconv"
)

// A marker is a numbered word that a trial puts into the input and then looks for in the output.
var markerPattern = regexp.MustCompile(`slmark(\d+)x`)

// firstNumericMarker is the numeric marker with the id 0. Helm prints numbers from a million upward with an
// exponent, so the markers stay below that.
const firstNumericMarker = 700_000

// Marker returns the marker with an id.
func Marker(id int) string { return "slmark" + strconv.Itoa(id) + "x" }

// NumericMarker returns a marker that can take the place of a number.
func NumericMarker(id int) string { return strconv.Itoa(firstNumericMarker + id) }

// MarkerIn returns the id of the marker, of either kind, that a value holds.
func MarkerIn(value string) (id int, found bool) {
	if match := markerPattern.FindStringSubmatch(value); match != nil {
		id, err := strconv.Atoi(match[1])
		return id, err == nil
	}
	number, err := strconv.Atoi(value)
	return number - firstNumericMarker, err == nil && number >= firstNumericMarker
}
