package terraform

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// repository writes an archive whose first part is main.tf. A file named ../x lies outside the repository.
func repository(t *testing.T, archive string) *files.FS {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "repository")
	for _, file := range txtar.Parse([]byte("-- .git/config --\nsecret\n-- main.tf --\n" + archive)).Files {
		path := filepath.Join(dir, file.Name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, file.Data, 0o600))
	}
	view, err := files.New(dir)
	check(t, err)
	return view
}

func evaluate(t *testing.T, archive string) ([]Resource, error) {
	t.Helper()
	return Evaluate(repository(t, archive), Root{Dir: "."}, func(string) bool { return true })
}

// valueOf returns the attribute v of the first resource.
func valueOf(t *testing.T, archive string) *Value {
	t.Helper()
	resources, err := evaluate(t, archive)
	check(t, err)
	return resources[0].Get("v")
}

func resourceWith(expression string) string {
	return "resource \"a\" \"b\" {\n  v = " + expression + "\n}\n"
}

// show writes ? for an unknown value, a ? after a member that may exist, and ... for unknown members.
func show(v *Value) string {
	if v.Unknown() {
		return "?"
	}
	if !v.isCollection() {
		return v.Text()
	}
	var parts []string
	for _, m := range v.members() {
		part := show(m.value)
		if v.IsMap() {
			part = m.key.Text() + "=" + part
		}
		if m.uncertainty.Cause != "" {
			part = "(" + part + ")?"
		}
		parts = append(parts, part)
	}
	if v.open {
		parts = append(parts, "...")
	}
	return "[" + strings.Join(parts, " ") + "]"
}

func TestAnUnknownValueHidesOnlyItself(t *testing.T) {
	const declarations = `
variable "u" {}
variable "secret" {
  default   = "hidden"
  sensitive = true
}
variable "off" { default = false }
locals {
  pool = { name = "db", subnet = data.x.y.id }
  a    = local.b
  b    = local.a
}
module "typed" {
  source = "./typed"
  pools  = [{ name = "db", id = var.u, labels = merge(var.u, { a = 1 }) }]
}
resource "x" "y" { name = "written" }
-- typed/main.tf --
variable "pools" {
  type = list(object({ name = string, id = any, labels = map(string), max = optional(number, 3) }))
}
output "pools" { value = var.pools }
-- ../outside.txt --
secret`
	for expression, want := range map[string]string{
		`lookup(local.pool, "name", "none")`:                        "db",
		`lookup(local.pool, "size", "none")`:                        "none",
		`try(local.pool, {})`:                                       "[name=db subnet=?]",
		`try(var.u.name, "none")`:                                   "?",
		`can(var.u.name)`:                                           "?",
		`merge(var.u, { a = 1 })`:                                   "[a=1 ...]",
		`merge({ a = 1 }, var.u)`:                                   "[(a=1)? ...]",
		`merge({ a = 1 }, var.u).a`:                                 "?",
		`merge({ a = 1 }, var.u ? { b = 2 } : {})`:                  "[a=1 (b=2)?]",
		`merge({ a = 1 }, var.u ? { a = 2 } : {})`:                  "[a=?]",
		`length(merge({ a = 1 }, var.u ? { b = 2 } : {}))`:          "?",
		`merge({ a = 1 }, var.off ? { b = 2 } : {})`:                "[a=1 (b=2)?]",
		`length(merge({ a = 1 }, var.off ? { b = 2 } : {}))`:        "1",
		`var.u ? { a = 1, b = 2 } : { a = 1, b = 3 }`:               "[a=1 b=?]",
		`concat(["a"], var.u)`:                                      "[a ...]",
		`concat(var.u, ["a"])[0]`:                                   "?",
		`flatten([["a"], var.u, [[{ b = var.u }]]])`:                "[a [b=?] ...]",
		`[for x in concat(["a"], var.u) : upper(x)]`:                "[A ...]",
		`[for x in ["a", "b"] : x if x == "a" || var.u]`:            "[a (b)?]",
		`{ (var.u) = 1, a = 2 }`:                                    "[a=2 ...]",
		`toset(["a", var.u])`:                                       "[a ? ...]",
		`length(toset(["a", var.u]))`:                               "?",
		`keys(local.pool)`:                                          "[name subnet]",
		`merge(var.u, { a = 1 }) != null`:                           "true",
		`false && var.u`:                                            "false",
		`coalesce(var.u, "a")`:                                      "?",
		`yamldecode("a: x-${var.u}\nb: c")`:                         "[a=? b=c]",
		`yamldecode(yamlencode(local.pool))`:                        "[name=db subnet=?]",
		`module.typed.pools`:                                        "[[id=? labels=[a=1 ...] max=3 name=db]]",
		`[x.y.name, x.y.id]`:                                        "[written ?]",
		`[var.secret, local.a, uuid(), terraform.workspace]`:        "[? ? ? ?]",
		`try(file("../outside.txt"), "absent")`:                     "?",
		`[file(".git/config"), file("~/x"), fileexists("../none")]`: "[? ? ?]",
		`fileset("..", "*")`:                                        "?",
		`fileset(".", "../*")`:                                      "?",
		`fileset(".", "**")`:                                        "[main.tf typed/main.tf]",
	} {
		if got := show(valueOf(t, resourceWith(expression)+declarations)); got != want {
			t.Errorf("%s is %s, want %s", expression, got, want)
		}
	}
}

func TestALinkOutOfTheRepositoryIsNotFollowed(t *testing.T) {
	view := repository(t, resourceWith(`file("link/secret")`)+`module "m" { source = "./link" }
-- ../outside/secret --
secret
-- ../outside/main.tf --
resource "outside" "b" {}`)
	check(t, os.Symlink("../outside", view.Abs("link")))
	resources, err := Evaluate(view, Root{Dir: "."}, func(string) bool { return true })
	check(t, err)
	if len(resources) != 2 || !resources[0].Get("v").Unknown() || resources[1].Type != UnreadModule {
		t.Errorf("got %+v, want an unknown value and an unread module", resources)
	}
}

func TestAValueKeepsThePlaceWhereItWasWritten(t *testing.T) {
	const declarations = `variable "taints" { type = set(object({ key = string, effect = optional(string) })) }
locals {
  names = [
    "b",
    "a",
  ]
  heredoc = <<-EOT
    name: ${data.x.y.id}
    key: c
  EOT
}
module "m" {
  source = "./m"
  given  = { key = "d" }
}
-- m/main.tf --
variable "given" { type = map(string) }
output "all" { value = merge({ other = 1 }, var.given) }
-- terraform.tfvars --
taints = [
  { key = "z" },
  { key = "y" },
]
-- pool.tftpl --
taints:
%{ for name in names ~}
  - value: ${name}
    key: fixed
%{ endfor ~}
last: 1`
	const rendered = `yamldecode(templatefile("pool.tftpl", { names = local.names }))`
	for expression, want := range map[string]string{
		`sort(local.names)[0]`:                   "main.tf:8",
		`[for n in toset(local.names) : n][1]`:   "main.tf:7",
		`"${local.names[0]}-x"`:                  "main.tf:2",
		`yamldecode(local.heredoc).key`:          "main.tf:12",
		`module.m.all.key`:                       "main.tf:17",
		`module.m.all.other`:                     "m/main.tf:2",
		`[for t in var.taints : t.key][0]`:       "terraform.tfvars:3",
		`jsondecode(jsonencode(local.names))[1]`: "main.tf:8",
		rendered + `.taints[1].key`:              "pool.tftpl:4",
		rendered + `.taints[1].value`:            "main.tf:8",
		rendered + `.last`:                       "pool.tftpl:6",
	} {
		pos := valueOf(t, resourceWith(expression)+declarations).Pos()
		if pos.String() != want {
			t.Errorf("%s is at %s, want %s", expression, pos, want)
		}
		if IsVariableFile(pos.File.Name) && pos.File.Text != "" {
			t.Errorf("%s: a report could quote the variable file", expression)
		}
	}
}

func TestInstances(t *testing.T) {
	const declarations = `
variable "off" { default = false }
variable "on" { default = true }
variable "none" { default = {} }
variable "stated" { default = true }
-- terraform.tfvars --
stated = false`
	for repetition, want := range map[string]string{
		`count = 2`:                                       `a.b[0] a.b[1]`,
		`count = 0`:                                       ``,
		`count = var.stated ? 1 : 0`:                      ``,
		`count = var.on && var.stated ? 1 : 0`:            ``,
		`count = var.off ? 1 : 0`:                         `a.b{var.off true}`,
		`count = length(var.none)`:                        `a.b{var.none true}`,
		`count = data.x.y.n`:                              `a.b{data.x.y false}`,
		`for_each = toset(["x"])`:                         `a.b["x"]`,
		`for_each = var.on ? {} : {}`:                     ``,
		`for_each = try(var.none.pools, {})`:              `a.b{var.none true}`,
		`for_each = var.off ? { x = 1 } : {}`:             `a.b["x"]{var.off true}`,
		`for_each = merge({ x = 1 }, var.none)`:           `a.b["x"]`,
		`for_each = merge(data.x.y.all, { x = 1 })`:       `a.b["x"] a.b{data.x.y false}`,
		`for_each = { for k in [1] : k => 1 if var.off }`: `a.b["1"]{var.off true}`,
	} {
		resources, err := evaluate(t, "resource \"a\" \"b\" {\n"+repetition+"\n}"+declarations)
		check(t, err)
		var got []string
		for _, r := range resources {
			got = append(got, strings.TrimSuffix(fmt.Sprint(r.Address, r.Uncertainty), "{ false}"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s makes %q, want %q", repetition, got, want)
		}
	}
}

func TestNestedBlocksAreListsInBothSyntaxes(t *testing.T) {
	for name, archive := range map[string]string{
		"native": `resource "a" "b" {
  v {
    dynamic "taint" {
      for_each = { x = 1 }
      iterator = it
      content { key = "${it.key}${it.value}" }
    }
  }
}`,
		"JSON": `-- main.tf.json --
{"resource": {"a": {"b": {"v": {"dynamic": {"taint":
  {"for_each": {"x": 1}, "iterator": "it", "content": {"key": "${it.key}${it.value}"}}}}}}}}`,
	} {
		if got := show(valueOf(t, archive)); got != "[[taint=[[key=x1]]]]" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	source := resourceWith("yamldecode(<<-EOT\n    a: 1\n    key: b\n  EOT\n  ).key")
	v := valueOf(t, "\ufeff"+strings.ReplaceAll(source, "\n", "\r\n"))
	if v.Text() != "b" || v.Pos().Line != 4 {
		t.Errorf("got %q at %s, want b at line 4", v.Text(), v.Pos())
	}
}

func TestEvaluationIsBounded(t *testing.T) {
	doubling := func(first, next string) string {
		locals := "locals {\nl0 = " + first + "\n"
		for i := range 60 {
			locals += fmt.Sprintf("l%d = %s\n", i+1, strings.ReplaceAll(next, "X", fmt.Sprintf("local.l%d", i)))
		}
		return locals + "}\n" + resourceWith("local.l60")
	}
	const thousand = "range(1000)"
	for name, archive := range map[string]string{
		"a list that doubles":          doubling("1", "[X, X]"),
		"a text that doubles":          doubling(`"`+strings.Repeat("a", 1000)+`"`, `"${X}${X}"`),
		"an unknown text":              doubling(`"a${data.x.y.z}"`, `"${X}${X}"`),
		"a number that squares":        doubling("10", "X * X"),
		"a huge number":                resourceWith(`ceil("1e99999999")`),
		"a product":                    resourceWith("setproduct(" + strings.Repeat(thousand+",", 4) + ")"),
		"a width":                      resourceWith(`format("%999999999d", 1)`),
		"a split":                      resourceWith(`split("", format("%999999s", ""))`),
		"an indent":                    resourceWith(`indent(999999999, "\n")`),
		"a count":                      `resource "a" "b" { count = 1e9 }`,
		"brackets":                     resourceWith(strings.Repeat("[", 5000)),
		"operators":                    resourceWith(strings.Repeat("!", 20_000) + "true"),
		"a long sum":                   resourceWith(strings.Repeat("1 + ", 5000) + "1"),
		"a module that calls itself":   `module "m" { source = "./" }`,
		"a template that calls itself": resourceWith(`templatefile("t", {})`) + "-- t --\n${templatefile(\"t\", {})}",
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := evaluate(t, archive); !errors.Is(err, yamldoc.ErrLimit) {
				t.Errorf("got %v, want a limit", err)
			}
		})
	}
}

func TestLoopsStopWhenTheStepsAreSpent(t *testing.T) {
	view := repository(t, "locals { l = range(1000) }\n"+
		resourceWith("[for a in local.l : [for b in local.l : [for c in local.l : 1 if false]]]"))
	root, err := loadRoot(view, Root{Dir: "."})
	check(t, err)
	root.steps = maxSteps - 10_000
	root.resources(func(string) bool { return true })
	if !errors.Is(root.err, yamldoc.ErrLimit) {
		t.Errorf("got %v, want a limit", root.err)
	}
}

func TestFaultsNameTheirPlaceAndQuoteNoVariable(t *testing.T) {
	for archive, want := range map[string]string{
		"resource \"a\" {}":                    "main.tf:1: a resource block needs 2 names",
		"\nlocals {":                           "main.tf:2: invalid HCL",
		"variable \"a\" {}\nvariable \"a\" {}": "main.tf:2: variable.a is declared twice",
		"module \"m\" { source = \"./m\" }\n-- m/a.tf --\n}":   "m/a.tf:1: invalid HCL",
		"-- terraform.tfvars --\na = 1\nb = \"\\hunter2\"":     "terraform.tfvars:2: invalid HCL",
		"-- terraform.tfvars --\nhunter2 {}":                   "terraform.tfvars:1: a variable file holds only",
		"-- terraform.tfvars.json --\n{\"password\": hunter2}": "terraform.tfvars.json: invalid JSON",
	} {
		_, err := evaluate(t, archive)
		if err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %s", archive, err, want)
		}
	}
}

func TestDataSourcesThatReadTheRepository(t *testing.T) {
	got := show(valueOf(t, resourceWith(`[for d in data.kubectl_path_documents.all.documents : yamldecode(d)]`)+`
data "kubectl_path_documents" "all" {
  pattern = "${path.module}/pools/*.yaml"
  vars    = { name = "b" }
}
-- pools/a.yaml --
name: a
---
name: ${name}`))
	if got != "[[name=a] [name=b]]" {
		t.Errorf("got %s", got)
	}
}

func TestRootModulesLeavesOutCalledModules(t *testing.T) {
	view := repository(t, "module \"m\" { source = \"./m\" }\n-- m/main.tf --\n-- other/main.tf --\n-- docs/a.md --\n")
	if got := RootModules(view, []string{".", "m", "other", "docs"}); !slices.Equal(got, []string{".", "other"}) {
		t.Errorf("got %v", got)
	}
}

// A panic in cty would end the whole run, so every function is tried with every kind of argument.
func TestAnyArgumentGivesAValueOrAFailure(t *testing.T) {
	arguments := []string{
		"null", "tostring(null)", "-1", `"a"`, "[]", `[null, "a", {}]`, `toset(["a"])`, "{ a = null }", "tomap({})",
		"x.y.z", "[x.y.z]", "merge(x.y.z, { a = 1 })", `"a${x.y.z}"`, "(x.y.z ? [1] : [])",
	}
	root, err := loadRoot(repository(t, ""), Root{Dir: "."})
	check(t, err)
	parse := func(source string) hclsyntax.Expression {
		parsed, err := parseInline(source, "", yamldoc.Pos{}, hclsyntax.LexExpression, hclsyntax.ParseExpression)
		check(t, err)
		return parsed
	}
	s := scope{module: root}
	s = s.with("all", s.eval(parse("["+strings.Join(arguments, ", ")+"]")))
	forms := []string{"a ? a : b", "true ? a : b", "x.y.z ? a : b", "a[b]", "a[*]", "a == b", "a && b", "{ (a) = b }"}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(libraryFunctions)), maps.Keys(root.functions)) {
		forms = append(forms, name+"(a)", name+"(a, b)", name+"(a, b, b)", name+"(a...)")
	}
	for _, form := range forms {
		got := s.eval(parse("[for a in all : [for b in all : can(" + form + ")]]"))
		if got.length() != len(arguments) || root.err != nil {
			t.Errorf("%s gives %s, and the error %v", form, show(got), root.err)
		}
	}
}
