// Command bench measures the flow engine beside DBOS, River and bare bbolt, on three
// stores: a file, PostgreSQL on loopback, and PostgreSQL a millisecond away. It also
// measures the pager program beside Alertmanager and a bare webhook handler. Syncing is
// on. Run it from this folder:
//
//	go run .
//	go run . -only shapes -shapes keyed -stores network
//	go run . -only oncall,outage,storm,pg-sleepers # those that are left out, as they take minutes
//
// It needs Linux, PostgreSQL's server programs and Alertmanager (Debian: apt
// install postgresql prometheus-alertmanager), and starts servers of its own on
// loopback. It exits 1 if a target is missed.
//
// Start at comparisons, which lists what is measured. "The floor" is the least work
// that could do the same job, on bare bbolt.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"syscall"
	"time"
)

type options struct {
	dir      string
	places   *places
	only     []string
	shapes   []string
	stores   []string
	systems  []string
	rounds   int
	length   time.Duration
	sleepers int
	items    int
	profile  string
	payload  string
}

func main() {
	var o options
	flag.StringVar(&o.dir, "dir", os.TempDir(), "where to make the scratch `folder`; use a real disk")
	allParts, defaultParts := partNames()
	listFlag(&o.only, "only", "the `parts` to run", allParts, defaultParts)
	listFlag(&o.shapes, "shapes", "the `shapes` of work in the parts shapes and scaling", shapeNames(), shapeNames())
	listFlag(&o.stores, "stores", "the `stores` in the parts shapes, lone, scaling and stalls", storeNames(), storeNames())
	listFlag(&o.systems, "systems", "the `systems` in the parts shapes and lone", systemNames(), systemNames())
	flag.IntVar(&o.rounds, "rounds", 3, "rounds, of which the median counts")
	flag.DurationVar(&o.length, "length", time.Second, "length of one measurement")
	flag.IntVar(&o.sleepers, "sleepers", 1_000_000, "sleeping runs to put in the store")
	flag.IntVar(&o.items, "items", 100_000, "items to give the larger of the two pagers in sizes")
	flag.StringVar(&o.profile, "cpuprofile", "", "write a CPU profile to this `file`")
	flag.StringVar(&o.payload, "payload", "", "a real issues.opened webhook in a `file`, in place of the stand-in's")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// listFlag defines a flag that takes some of the known names, with commas between them.
func listFlag(list *[]string, name, usage string, known, defaults []string) {
	*list = defaults
	flag.Func(name, usage+", among "+strings.Join(known, ","), func(text string) error {
		*list = strings.Split(text, ",")
		for _, chosen := range *list {
			if !slices.Contains(known, chosen) {
				return fmt.Errorf("%q is not known", chosen)
			}
		}
		return nil
	})
}

func run(ctx context.Context, o options) (err error) {
	if o.rounds < 1 || o.length <= 0 {
		return errors.New("-rounds and -length must be above zero")
	}
	if o.items < fewItems {
		return fmt.Errorf("-items must be at least %d", fewItems)
	}
	o.dir, err = os.MkdirTemp(o.dir, "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(o.dir)
	if err := os.Chmod(o.dir, 0o711); err != nil { // PostgreSQL may run as another user
		return err
	}
	o.places = &places{dir: o.dir}
	defer func() { err = errors.Join(err, o.places.close()) }()
	if o.profile != "" {
		file, err := os.Create(o.profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}

	fmt.Printf("%s %s/%s, %d cores, median of %d rounds\n", runtime.Version(), runtime.GOOS, runtime.GOARCH,
		runtime.GOMAXPROCS(0), o.rounds)
	var all []target
	for _, c := range comparisons() {
		if !slices.Contains(o.only, c.part) {
			continue
		}
		targets, err := c.run(ctx, o)
		if err != nil {
			return err
		}
		all = append(all, targets...)
	}
	return report(all)
}

// A comparison is one part of the benchmark.
type comparison struct {
	part string
	run  func(context.Context, options) ([]target, error)
	slow bool // it runs only if -only names it
}

func comparisons() []comparison {
	return []comparison{
		{part: "shapes", run: compareShapes},
		{part: "lone", run: compareLoneRuns},
		{part: "scaling", run: compareScaling},
		{part: "stalls", run: measureStalls},
		{part: "sleepers", run: compareSleepersOn(onFile)},
		{part: "pg-sleepers", run: compareSleepersOn(onLoopback), slow: true},
		{part: "paging", run: comparePaging},
		{part: "intake", run: compareIntake},
		{part: "network", run: measureOnNetwork},
		{part: "sizes", run: compareSizes},
		{part: "oncall", run: measureOnCall, slow: true},
		{part: "outage", run: compareOutages, slow: true},
		{part: "storm", run: compareStorms, slow: true},
	}
}

func partNames() (all, defaults []string) {
	for _, c := range comparisons() {
		all = append(all, c.part)
		if !c.slow {
			defaults = append(defaults, c.part)
		}
	}
	return all, defaults
}
