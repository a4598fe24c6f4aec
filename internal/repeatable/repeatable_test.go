package repeatable

import (
	"regexp"
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/schedlint/schedlint/internal/parallel"
)

func render(t *testing.T, functions map[string]any, name, action string) string {
	t.Helper()
	var out strings.Builder
	Run(name, func() {
		parsed := template.Must(template.New("").Funcs(functions).Parse("{{ " + action + " }}"))
		if err := parsed.Execute(&out, nil); err != nil {
			t.Error(err)
		}
	})
	return out.String()
}

func replaced() map[string]any {
	functions := sprig.GenericFuncMap()
	Replace(functions)
	return functions
}

func TestEachFunctionRepeatsItselfAndLooksLikeSprigs(t *testing.T) {
	const certificate = `^\{-----BEGIN CERTIFICATE-----\n(?s:.*)PRIVATE KEY-----\n\}$`
	const ca = `(genCAWithKey "ca" 1 (genPrivateKey "ed25519"))`
	for action, shape := range map[string]string{
		`randAlpha 9`:    `^[a-zA-Z]{9}$`,
		`randAlphaNum 9`: `^[a-zA-Z0-9]{9}$`,
		`randNumeric 9`:  `^\d{9}$`,
		`randAscii 9`:    `^[ -~]{9}$`,
		`randBytes 9`:    `^[\w+/]{12}$`,
		`randInt 10 99`:  `^\d\d$`,
		`uuidv4`:         `^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$`,

		`shuffle "abcdef" | splitList "" | sortAlpha | join ""`: `^abcdef$`,
		`keys (dict "a" 1 "b" 2 "c" 3 "d" 4)`:                   `^\[[a-d ]{7}\]$`,
		`values (dict "a" 1 "b" 2 "c" 3 "d" 4)`:                 `^\[[1-4 ]{7}\]$`,

		`now.UnixNano`:                           `^\d{19}$`,
		`date "05.000000" "no date"`:             `^\d\d\.\d{6}$`,
		`htmlDateInZone 86400 "UTC"`:             `^1970-01-02$`,
		`now | dateModify "-2h" | ago`:           `^2h0m0s$`,
		`now | dateModify "-3h" | durationRound`: `^3h$`,
		`toDate "2006" "1999" | htmlDate`:        `^1999-01-01$`,

		ca: certificate,
		`genSignedCertWithKey "a" nil (list "a") 1 ` + ca + ` (genPrivateKey "ed25519")`: certificate,
		`$ca := ` + ca + ` }}{{ buildCustomCert (b64enc $ca.Cert) (b64enc $ca.Key)`:      certificate,

		`htpasswd "me" "secret"`:                     `^me:\$2a\$10\$[\w./]{53}$`,
		`encryptAES "key" "text"`:                    `^[\w+/=]{44}$`,
		`encryptAES "key" "text" | decryptAES "key"`: `^text$`,
	} {
		first := render(t, replaced(), "web", action)
		if again := render(t, replaced(), "web", action); again != first {
			t.Errorf("%s gives %q and then %q", action, first, again)
		}
		for _, result := range []string{first, render(t, sprig.GenericFuncMap(), "web", action)} {
			if !regexp.MustCompile(shape).MatchString(result) {
				t.Errorf("%s gives %q, want %s", action, result, shape)
			}
		}
	}
}

func TestRendersSideBySideEachHaveTheirOwnSeries(t *testing.T) {
	const action = `range until 200 }}{{ randAlpha 12 }} {{ end`
	names := []string{"web", "db", "web", "db"}
	results := parallel.Map(names, func(name string) string { return render(t, replaced(), name, action) })
	if results[0] != results[2] || results[1] != results[3] || results[0] == results[1] {
		t.Errorf("the results do not follow the names: %q", results)
	}
	if words := strings.Fields(results[0]); words[0] == words[1] {
		t.Errorf("two calls in one render both give %s", words[0])
	}
}
