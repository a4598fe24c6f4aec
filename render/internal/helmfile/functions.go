package helmfile

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// functions returns Sprig's functions and helmfile's. Those that would reach outside the repository are replaced.
func (r *renderer) functions(parsed *template.Template) template.FuncMap {
	all := sprig.TxtFuncMap()
	all["sprigGet"] = all["get"]
	maps.Copy(all, template.FuncMap{
		"toYaml":         toYAML,
		"fromYaml":       r.fromYAML,
		"get":            get,
		"getOrNil":       getOrNil,
		"setValueAtPath": setValueAtPath,
		"required":       required,
		"tpl":            r.tpl,
		"include":        func(name string, data any) (string, error) { return r.execute(parsed, name, data) },

		"readFile":       r.readText,
		"readDir":        r.readDir,
		"readDirEntries": r.readDirEntries,
		"isFile":         func(path string) bool { return r.exists(path) && !r.files.IsDir(join(r.dir, path)) },
		"isDir":          func(path string) bool { return r.exists(path) && r.files.IsDir(join(r.dir, path)) },

		"env":         r.optionalEnv,
		"expandenv":   func(text string) string { return os.Expand(text, r.optionalEnv) },
		"requiredEnv": r.requiredEnv,

		"exec":             func(command string, _ ...any) string { return r.programOutput(command) },
		"envExec":          func(_ any, command string, _ ...any) string { return r.programOutput(command) },
		"getHostByName":    func(string) string { return r.unknowns.placeholder("ADDRESS", "no host is looked up") },
		"fetchSecretValue": r.withoutReferences,
		"expandSecretRefs": r.expandSecretRefs,
		// The real function is slow on purpose, and a helmfile may call it hundreds of times.
		"derivePassword": func(...any) string { return r.unknowns.placeholder("PASSWORD", "no password is derived") },
	})
	r.watchPlaceholders(all)
	return all
}

func (r reader) optionalEnv(name string) string {
	value, isSet := r.env[name]
	if !isSet {
		r.unknowns.lacksVariable = true
		r.unknowns.addFailureCause(unsetVariable(name))
	}
	return value
}

func (r reader) requiredEnv(name string) string {
	if value := r.env[name]; value != "" {
		return value
	}
	r.unknowns.lacksVariable = true
	return r.unknowns.placeholder(name, unsetVariable(name))
}

func unsetVariable(name string) string { return "the variable " + name + " is not set" }

// programOutput stands in for exec. The output may be any amount of YAML, so it can change any pod.
func (r *renderer) programOutput(command string) string {
	reason := r.pos.File.Name + " needs the output of " + filepath.Base(command) + ", which is never run"
	r.unknowns.addUncertainty(model.Unchecked{
		Code: model.Unsupported, Pos: yamldoc.Pos{File: r.pos.File}, Reason: reason,
		Help: "use requiredEnv or a file in place of exec",
	})
	return r.unknowns.placeholder("PROGRAM_OUTPUT", reason)
}

func (r *renderer) expandSecretRefs(values map[string]any) map[string]any {
	return templateMap(r.withoutSecrets(yamldoc.FromValue(values, r.pos)))
}

func (r *renderer) tpl(text string, data any) (string, error) {
	parsed, err := r.parse(tplTemplate, text)
	if err != nil {
		return "", err
	}
	return r.execute(parsed, tplTemplate, data)
}

func (r *renderer) fromYAML(text string) (any, error) {
	root, err := parseText("fromYaml", text)
	return templateValue(root), err
}

// isUnavailable reports whether only the deploy job can have what lies at a path, and lists that.
func (r *renderer) isUnavailable(path string) bool {
	if r.unknowns.noteDecision(path, yamldoc.Pos{File: r.pos.File}) {
		return true
	}
	if !r.isOutside(join(r.dir, path)) {
		return false
	}
	r.unknowns.addUncertainty(outsideFile("file", path, yamldoc.Pos{File: r.pos.File}))
	return true
}

func (r *renderer) exists(path string) bool {
	if r.isUnavailable(path) {
		return false
	}
	_, err := r.files.Text(join(r.dir, path)) // Reading it makes the release depend on it.
	return !errors.Is(err, fs.ErrNotExist)
}

func (r *renderer) readText(path string) (string, error) {
	if r.isUnavailable(path) {
		return r.absentContent(path), nil
	}
	file, err := r.files.Text(join(r.dir, path))
	if errors.Is(err, fs.ErrNotExist) && r.listIfGenerated(r.dir, "file", path, yamldoc.Pos{File: r.pos.File}) {
		return r.absentContent(path), nil
	}
	if err != nil {
		return "", err
	}
	if strings.HasPrefix(file.Text, gitCryptHeader) {
		r.unknowns.addUncertainty(encryptedFile(file))
		return r.absentContent(path), nil
	}
	return file.Text, nil
}

func (r reader) absentContent(path string) string {
	return r.unknowns.placeholder("FILE_CONTENT", "the content of "+path+" is unknown")
}

func (r *renderer) readDirEntries(path string) ([]fs.DirEntry, error) {
	if r.isUnavailable(path) {
		return nil, nil
	}
	return r.files.ReadDir(join(r.dir, path))
}

func (r *renderer) readDir(path string) ([]string, error) {
	entries, err := r.readDirEntries(path)
	var paths []string
	for _, entry := range entries {
		if !entry.IsDir() {
			paths = append(paths, filepath.Join(path, entry.Name()))
		}
	}
	return paths, err
}

func required(message string, value any) (any, error) {
	if value == nil || value == "" {
		return nil, errors.New(message)
	}
	return value, nil
}

// get follows a dotted path. Its arguments are the path, an optional default, and then the map.
func get(path string, arguments ...any) (any, error) {
	if len(arguments) != 1 && len(arguments) != 2 {
		return nil, errors.New("it takes a path, an optional default and a map")
	}
	value := arguments[len(arguments)-1]
	if path == "" {
		return value, nil
	}
	for key := range strings.SplitSeq(path, ".") {
		var member reflect.Value
		switch container := reflect.Indirect(reflect.ValueOf(value)); container.Kind() {
		case reflect.Map:
			member = container.MapIndex(reflect.ValueOf(key))
		case reflect.Struct:
			member = container.FieldByName(key)
		default:
			return nil, fmt.Errorf("the value above %q in %q is not a map", key, path)
		}
		switch {
		case member.IsValid():
			value = member.Interface()
		case len(arguments) == 2:
			return arguments[0], nil
		default:
			return nil, fmt.Errorf("there is no key %q on the path %q", key, path)
		}
	}
	return value, nil
}

func getOrNil(path string, container any) any {
	value, _ := get(path, container) // Each of its errors says that there is no such value.
	return value
}

func setValueAtPath(path string, value any, values map[string]any) (map[string]any, error) {
	keys := strings.Split(path, ".")
	parent := values
	for _, key := range keys[:len(keys)-1] {
		inner, isMap := parent[key].(map[string]any)
		if !isMap {
			return nil, fmt.Errorf("there is no map %q on the path %q", key, path)
		}
		parent = inner
	}
	parent[keys[len(keys)-1]] = value
	return values, nil
}
