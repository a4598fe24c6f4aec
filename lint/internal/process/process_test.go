package process

import (
	"bufio"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"

	"github.com/schedlint/schedlint/internal/files"
)

const scenarioVariable = "SCHEDLINT_TEST_SCENARIO"

// scenarios are the work of a guarded process, which is this test program started again.
var scenarios = map[string]func(w *Watchdog, stdout *os.File) int{
	"libraries print": func(_ *Watchdog, stdout *os.File) int {
		log.Print("from package log")
		fmt.Fprintln(os.Stderr, "from os.Stderr")
		fmt.Println("from os.Stdout")
		fmt.Fprint(stdout, "the report")
		return 1
	},
	"connect": func(_ *Watchdog, stdout *os.File) int {
		_, connecting := http.Get(os.Getenv("SERVER"))
		_, finding := exec.LookPath("go")
		fmt.Fprint(stdout, errors.Unwrap(connecting), "; ", errors.Is(finding, exec.ErrNotFound))
		return 0
	},
	"template": func(_ *Watchdog, stdout *os.File) int {
		for text := range strings.Lines(os.Getenv("TEMPLATES")) {
			err := template.Must(template.New("t").Funcs(sprig.TxtFuncMap()).Parse(text)).Execute(stdout, nil)
			if errors.Is(err, files.ErrTooLarge) {
				fmt.Fprintln(stdout, "too large")
			}
		}
		return 0
	},
	"panic": func(*Watchdog, *os.File) int { panic("out of range") },
	"huge block": func(w *Watchdog, _ *os.File) int {
		w.Started("charts/done", func(error) {})()
		w.Started("charts/greedy", func(error) {})
		block := make([]byte, memoryLimit)
		time.Sleep(time.Minute)
		runtime.KeepAlive(block)
		return 0
	},
	"wait": func(_ *Watchdog, stdout *os.File) int {
		fmt.Fprintln(stdout, "ready")
		time.Sleep(time.Minute)
		return 0
	},
	"keep writing": func(_ *Watchdog, stdout *os.File) int {
		for {
			if _, err := fmt.Fprintln(stdout, "ready"); IsClosedPipe(err) {
				return 1
			}
		}
	},
}

func TestMain(m *testing.M) {
	if scenario := scenarios[os.Getenv(scenarioVariable)]; scenario != nil {
		stdout := os.Stdout
		stderr := os.Stderr
		Guard(func(w *Watchdog) int { return scenario(w, stdout) }, func(cause error) int {
			fmt.Fprint(stderr, cause)
			return 2
		})
	}
	m.Run()
}

func guarded(t *testing.T, scenario string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), self)
	command.Env = append(os.Environ(), scenarioVariable+"="+scenario)
	return command
}

func TestGuardedProcess(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("a connection was made")
	}))
	defer server.Close()
	for _, test := range []struct {
		name, scenario, output string
		exit                   int
	}{
		{"what libraries print does not reach the user", "libraries print", "the report", 1},
		{"nothing can connect or find a program", "connect", "schedlint makes no connection; true", 0},
		{"a panic is one line", "panic", "internal error, which is a bug in schedlint: out of range", 2},
		{"a huge block names the render under way", "huge block",
			"charts/greedy: rendering needs more than the limit of 1280 MiB of memory, " +
				"so the run was stopped; look for a huge string or list, or exclude the target", 2},
	} {
		t.Run(test.name, func(t *testing.T) {
			command := guarded(t, test.scenario)
			command.Env = append(command.Env, "SERVER="+server.URL)
			output, _ := command.CombinedOutput()
			if exit := command.ProcessState.ExitCode(); exit != test.exit || string(output) != test.output {
				t.Errorf("exit %d with %q, want %d with %q", exit, output, test.exit, test.output)
			}
		})
	}
}

func TestTemplateFunctionsRefuseAHugeResultAndNothingElse(t *testing.T) {
	const tooLarge, mebibyte = "too large", `{{ $s := repeat 1048576 "x" }}`
	many := strings.Repeat(" $s", 129)
	var templates, want strings.Builder
	for _, test := range [][2]string{
		{`{{ repeat 2 "ab" | replace "a" "c" | indent 1 | quote }} {{ until 2 | join "," }}`, `" cbcb" 0,1`},
		{`{{ printf "%s-%d" "a" 1 }} {{ print "a" 1 2 }} {{ cat "a" 1 }} {{ randAlpha 3 | len }}`, "a-1 a1 2 a 1 3"},
		{`{{ repeat 9000000000000000000 "xx" }}`, tooLarge},
		{`{{ nindent 1000000000000 "x" }}`, tooLarge},
		{`{{ randAlphaNum 1000000000000 }}`, tooLarge},
		{`{{ randBytes 1000000000000 }}`, tooLarge},
		{`{{ until -1000000000 }}`, tooLarge},
		{mebibyte + `{{ replace "x" $s $s }}`, tooLarge},
		{mebibyte + `{{ until 1000 | join $s }}`, tooLarge},
		{mebibyte + `{{ cat` + many + ` }}`, tooLarge},
		{mebibyte + `{{ printf "%s"` + many + ` }}`, tooLarge},
	} {
		templates.WriteString(test[0] + "\n")
		want.WriteString(test[1] + "\n")
	}
	command := guarded(t, "template")
	command.Env = append(command.Env, "TEMPLATES="+templates.String())
	if got, err := command.CombinedOutput(); err != nil || string(got) != want.String() {
		t.Errorf("%v; got\n%.2000s\nwant\n%s", err, got, want.String())
	}
}

func TestInterruptions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send these signals.")
	}
	for _, test := range []struct {
		name, scenario string
		signal         os.Signal
		want           string
	}{
		{"SIGTERM ends it, as that signal", "wait", syscall.SIGTERM, "signal: terminated"},
		{"a closed pipe leaves the exit code to the verdict", "keep writing", nil, "exit status 1"},
	} {
		t.Run(test.name, func(t *testing.T) {
			command := guarded(t, test.scenario)
			var stderr strings.Builder
			command.Stderr = &stderr
			stdout, err := command.StdoutPipe()
			err = errors.Join(err, command.Start())
			if err != nil {
				t.Fatal(err)
			}
			_, err = bufio.NewReader(stdout).ReadString('\n')
			err = errors.Join(err, stdout.Close())
			if err == nil && test.signal != nil {
				err = command.Process.Signal(test.signal)
			}
			if err != nil {
				t.Fatal(err)
			}
			if got := fmt.Sprint(command.Wait()); got != test.want || stderr.Len() > 0 {
				t.Errorf("it ended with %q and said %q", got, stderr.String())
			}
		})
	}
}

func TestSteadyGrowthGetsFurtherThanDoubling(t *testing.T) {
	for name, test := range map[string]struct {
		next      func(uint64) uint64
		stoppedAt uint64
	}{
		"steady":   {func(memory uint64) uint64 { return memory + 10 }, 990},
		"doubling": {func(memory uint64) uint64 { return memory * 2 }, 640},
	} {
		w := newWatchdog(time.Hour, 1000)
		memory := uint64(10)
		for w.poll(0, memory) == nil {
			memory = test.next(memory)
		}
		if memory != test.stoppedAt {
			t.Errorf("%s growth was stopped at %d", name, memory)
		}
	}
}

func TestTheTimeLimitIsForEachRender(t *testing.T) {
	w := newWatchdog(20*time.Second, memoryLimit)
	finish := w.Started("charts/slow", func(error) {})
	if err := w.poll(15*time.Second, 0); err != nil {
		t.Fatal(err)
	}
	var abandoned []string
	w.Started("charts/endless", func(cause error) { abandoned = append(abandoned, cause.Error()) })
	finish()
	if err := w.poll(15*time.Second, 0); err != nil {
		t.Fatalf("the time of a finished render was counted: %v", err)
	}
	w.Started("charts/late", func(error) {})
	for _, elapsed := range []time.Duration{6 * time.Second, time.Second} {
		err := w.poll(elapsed, 0)
		abandonedOnce := len(abandoned) == 1 && strings.Contains(abandoned[0], "charts/endless passed the limit of 20s")
		if err != nil || !abandonedOnce {
			t.Fatalf("the render is not abandoned once, with the run going on: %v, %v", abandoned, err)
		}
	}
	err := w.poll(gracePeriod, 0)
	if err == nil || !strings.HasPrefix(err.Error(), "charts/endless: rendering passed the limit of 20s") {
		t.Errorf("got %v", err)
	}
}
