package terraform

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// sourceExtensions are in rising order of precedence: OpenTofu reads main.tofu in place of main.tf.
var sourceExtensions = []string{".tf", ".tf.json", ".tofu", ".tofu.json"}

// IsSourceFile reports whether a file's name is that of Terraform or OpenTofu source.
func IsSourceFile(name string) bool {
	return slices.ContainsFunc(sourceExtensions, func(ext string) bool { return strings.HasSuffix(name, ext) })
}

// IsVariableFile reports whether a file's name is that of a variable file.
func IsVariableFile(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tfvars")
}

// quotable returns the file that positions refer to. Reports quote the line of a position, so a variable file
// has no text, and neither has JSON, where one line may hold everything.
func quotable(file *yamldoc.File) *yamldoc.File {
	if IsVariableFile(file.Name) || strings.HasSuffix(file.Name, ".json") {
		return &yamldoc.File{Name: file.Name}
	}
	return file
}

// A parsedFile is what the ranges of HCL's syntax tree refer to by name.
type parsedFile struct {
	file   *yamldoc.File
	source []byte
}

// A configuration is the content of one module's folder.
type configuration struct {
	// blocks holds variables, outputs, resources, data sources and module calls, by address.
	blocks map[string]*hclsyntax.Block
	// addresses are the keys of blocks, in the order written.
	addresses []string
	locals    hclsyntax.Attributes
}

func newConfiguration() *configuration {
	return &configuration{blocks: map[string]*hclsyntax.Block{}, locals: hclsyntax.Attributes{}}
}

// configurationIn parses the source files of a folder, once. The named files are those of Root.Files.
func (e *evaluation) configurationIn(dir string, named ...string) (*configuration, error) {
	if known := e.configurations[dir]; known != nil {
		return known, nil
	}
	entries, err := e.view.ReadDir(dir)
	if err != nil && len(named) == 0 {
		return nil, err
	}
	names := slices.Compact(slices.Sorted(slices.Values(named)))
	for _, entry := range entries {
		if isSourceEntry(entry) && !slices.Contains(named, entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	config := newConfiguration()
	for _, name := range loadOrder(names) {
		file, err := e.view.Text(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		body, err := e.parseSource(file)
		if err != nil {
			return nil, err
		}
		isBeside := len(named) > 0 && !slices.Contains(named, name) && !isOverride(name)
		if isBeside && slices.ContainsFunc(body.Blocks, config.declares) {
			continue
		}
		if err := e.addBlocks(config, body, isOverride(name)); err != nil {
			return nil, err
		}
	}
	e.configurations[dir] = config
	return config, nil
}

// loadOrder puts override files last, and drops a .tf file that a .tofu file replaces.
func loadOrder(names []string) []string {
	var ordinary, overrides []string
	for _, name := range names {
		stem, isTF := strings.CutSuffix(strings.TrimSuffix(name, ".json"), ".tf")
		switch {
		case isTF && slices.Contains(names, stem+".tofu"+strings.TrimPrefix(name, stem+".tf")):
		case isOverride(name):
			overrides = append(overrides, name)
		default:
			ordinary = append(ordinary, name)
		}
	}
	return append(ordinary, overrides...)
}

func isOverride(name string) bool {
	name = strings.TrimSuffix(name, ".json")
	return strings.HasSuffix("_"+strings.TrimSuffix(name, filepath.Ext(name)), "_override")
}

func (e *evaluation) addBlocks(config *configuration, body *hclsyntax.Body, overrides bool) error {
	for _, block := range body.Blocks {
		if block.Type == "locals" {
			maps.Copy(config.locals, block.Body.Attributes)
		}
		labels, isRead := labelCounts[block.Type]
		if !isRead {
			continue
		}
		if len(block.Labels) != labels {
			return e.filePosition(block.TypeRange).Errorf("a %s block needs %d names", block.Type, labels)
		}
		address := blockAddress(block)
		switch first := config.blocks[address]; {
		case first == nil:
			config.blocks[address] = block
			config.addresses = append(config.addresses, address)
		case overrides:
			override(first.Body, block.Body)
		default:
			return e.filePosition(block.TypeRange).Errorf("%s is declared twice; the first is at %s",
				address, e.filePosition(first.TypeRange))
		}
	}
	return nil
}

func blockAddress(block *hclsyntax.Block) string {
	return strings.TrimPrefix(block.Type+"."+strings.Join(block.Labels, "."), "resource.")
}

func (c *configuration) declares(block *hclsyntax.Block) bool {
	return c.blocks[blockAddress(block)] != nil
}

// labelCounts has the types of block that are read by name.
var labelCounts = map[string]int{"variable": 1, "output": 1, "module": 1, "resource": 2, "data": 2}

// override replaces attributes by name, and nested blocks by type.
func override(body, with *hclsyntax.Body) {
	maps.Copy(body.Attributes, with.Attributes)
	body.Blocks = slices.DeleteFunc(body.Blocks, func(old *hclsyntax.Block) bool {
		return slices.ContainsFunc(with.Blocks, func(b *hclsyntax.Block) bool { return blockType(b) == blockType(old) })
	})
	body.Blocks = append(body.Blocks, with.Blocks...)
}

// blockType is the type of a nested block, or of those that a dynamic one makes.
func blockType(block *hclsyntax.Block) string {
	if block.Type == "dynamic" && len(block.Labels) == 1 {
		return block.Labels[0]
	}
	return block.Type
}

func (e *evaluation) parseSource(file *yamldoc.File) (*hclsyntax.Body, error) {
	if strings.HasSuffix(file.Name, ".json") {
		return e.parseJSONSource(file)
	}
	return e.parseBody(file, file)
}

// parseBody parses a file, and gives its values positions in shown.
func (e *evaluation) parseBody(file, shown *yamldoc.File) (*hclsyntax.Body, error) {
	if len(file.Text) > maxFileSize {
		return nil, yamldoc.Pos{File: shown}.Errorf("its size is %w of %d MiB", yamldoc.ErrLimit, maxFileSize>>20)
	}
	source := []byte(file.Text)
	tokens, _ := hclsyntax.LexConfig(source, file.Name, hcl.InitialPos) // The parser reports the same faults.
	if err := checkNesting(shown, tokens); err != nil {
		return nil, err
	}
	e.parsed[file.Name] = &parsedFile{shown, source}
	parsed, diagnostics := hclsyntax.ParseConfig(source, file.Name, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return nil, syntaxError(shown, diagnostics[0])
	}
	body, _ := parsed.Body.(*hclsyntax.Body)
	return body, nil
}

// syntaxError leaves out HCL's detail, which may quote the text, for a file that must not be quoted.
func syntaxError(shown *yamldoc.File, diagnostic *hcl.Diagnostic) error {
	pos := yamldoc.Pos{File: shown}
	if diagnostic.Subject != nil {
		pos.Line = int32(diagnostic.Subject.Start.Line)
	}
	if shown.Text == "" {
		return pos.Errorf("invalid HCL: %s", diagnostic.Summary)
	}
	return pos.Errorf("invalid HCL: %s. %s", diagnostic.Summary, diagnostic.Detail)
}

// parseTemplate parses a text once. Its ranges refer to a name that is made of the place where the text starts.
func (e *evaluation) parseTemplate(source *Value) (hclsyntax.Expression, error) {
	key := templateKey{source.Text(), source.pos.String()}
	if known := e.templates[key]; known != nil {
		return known, nil
	}
	e.spend(source.pos, len(key.text)/4)
	template, err := parseInline(key.text, key.start, source.pos, hclsyntax.LexTemplate, hclsyntax.ParseTemplate)
	if err != nil {
		return nil, err
	}
	e.parsed[key.start] = &parsedFile{source.pos.File, []byte(key.text)}
	e.templates[key] = template
	return template, nil
}

type templateKey struct{ text, start string }

// parseInline parses a template or an expression that starts at a position.
func parseInline(
	source, name string,
	pos yamldoc.Pos,
	lex func([]byte, string, hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics),
	parse func([]byte, string, hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics),
) (hclsyntax.Expression, error) {
	start := hcl.Pos{Line: int(pos.Line), Column: max(int(pos.Column), 1)}
	tokens, _ := lex([]byte(source), name, start) // The parser reports the same faults.
	if err := checkNesting(pos.File, tokens); err != nil {
		return nil, err
	}
	expression, diagnostics := parse([]byte(source), name, start)
	if diagnostics.HasErrors() {
		return nil, pos.Errorf("invalid HCL: %s", diagnostics[0].Summary)
	}
	return expression, nil
}

func (e *evaluation) filePosition(r hcl.Range) yamldoc.Pos {
	pos := yamldoc.Pos{Line: int32(r.Start.Line), Column: int32(r.Start.Column)}
	if parsed := e.parsed[r.Filename]; parsed != nil {
		pos.File = parsed.file
	}
	return pos
}
