package repeatable

import (
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"
)

// Replace puts the repeatable functions in a table of Sprig's.
func Replace(functions map[string]any) {
	replaceRandom(functions)
	replaceClock(functions)
	replaceCrypto(functions)
}

const (
	digits      = "0123456789"
	letters     = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	punctuation = " !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
)

func replaceRandom(functions map[string]any) {
	for name, alphabet := range map[string]string{
		"randAlpha": letters, "randNumeric": digits,
		"randAlphaNum": letters + digits, "randAscii": letters + digits + punctuation,
	} {
		functions[name] = func(count int) string { return randomText(alphabet, count) }
	}
	functions["randInt"] = func(low, high int) int { return low + rand.New(generator()).IntN(high-low) }
	functions["randBytes"] = func(count int) (string, error) {
		return base64.StdEncoding.EncodeToString(randomBytes(count)), nil
	}
	functions["uuidv4"] = func() string {
		const hex = digits + "abcdef"
		h := randomText(hex, 30)
		return fmt.Sprintf("%s-%s-4%s-8%s-%s", h[:8], h[8:12], h[12:15], h[15:18], h[18:])
	}
	functions["shuffle"] = func(text string) string {
		runes := []rune(text)
		shuffled := make([]rune, len(runes))
		for to, from := range rand.New(generator()).Perm(len(runes)) {
			shuffled[to] = runes[from]
		}
		return string(shuffled)
	}
	// Sprig gives these two in the order of a Go map, which is random.
	functions["keys"] = func(dicts ...map[string]any) []string {
		keys := []string{}
		for _, dict := range dicts {
			keys = append(keys, slices.Sorted(maps.Keys(dict))...)
		}
		return keys
	}
	functions["values"] = func(dict map[string]any) []any {
		values := []any{}
		for _, key := range slices.Sorted(maps.Keys(dict)) {
			values = append(values, dict[key])
		}
		return values
	}
}

func randomText(alphabet string, count int) string {
	random := rand.New(generator())
	text := make([]byte, max(count, 0))
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

func randomBytes(count int) []byte {
	data := make([]byte, count)
	_, _ = generator().Read(data) // It never fails.
	return data
}

// now is the time that templates see.
var now = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// replaceClock also takes UTC for the local time zone.
func replaceClock(functions map[string]any) {
	dateInZone := func(layout string, date any, zone string) string {
		location, err := time.LoadLocation(zone)
		if err != nil || zone == "Local" {
			location = time.UTC
		}
		return asTime(date).In(location).Format(layout)
	}
	functions["now"] = func() time.Time { return now }
	functions["dateInZone"] = dateInZone
	functions["date_in_zone"] = dateInZone
	functions["date"] = func(layout string, date any) string { return dateInZone(layout, date, "UTC") }
	functions["htmlDate"] = func(date any) string { return dateInZone(time.DateOnly, date, "UTC") }
	functions["htmlDateInZone"] = func(date any, zone string) string { return dateInZone(time.DateOnly, date, zone) }
	functions["ago"] = func(date any) string { return now.Sub(asTime(date)).Round(time.Second).String() }
	functions["mustToDate"] = time.Parse
	functions["toDate"] = func(layout, text string) time.Time {
		parsed, _ := time.Parse(layout, text) // Sprig's gives the zero time too.
		return parsed
	}
	if round, ok := functions["durationRound"].(func(any) string); ok {
		functions["durationRound"] = func(value any) string {
			if since, isTime := value.(time.Time); isTime {
				return round(int64(now.Sub(since)))
			}
			return round(value)
		}
	}
}

// asTime reads a time or a count of seconds. Sprig takes anything else for the present time.
func asTime(date any) time.Time {
	switch date := date.(type) {
	case time.Time:
		return date
	case int:
		return time.Unix(int64(date), 0)
	case int64:
		return time.Unix(date, 0)
	}
	return now
}
