// Command bench measures the flow engine, on bbolt and on PostgreSQL, beside DBOS
// on SQLite, River on PostgreSQL and bare bbolt; and the pager program beside
// Alertmanager and a bare webhook handler. Syncing is on. Run it from this folder:
//
//	go run .
//	go run . -only outage,storm # the two that are left out, as they mostly wait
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
	"time"
)

type options struct {
	dir      string
	only     []string
	rounds   int
	length   time.Duration
	sleepers int
	items    int
	profile  string
	payload  string
}

const (
	defaultParts = "flow,postgres,dbos,river,bbolt,steps,sleepers,paging,intake,sizes"
	slowParts    = "outage,storm"
)

func main() {
	var o options
	flag.StringVar(&o.dir, "dir", os.TempDir(), "where to make the scratch `folder`; use a real disk")
	only := flag.String("only", defaultParts, "the `parts` to run; there are also "+slowParts)
	flag.IntVar(&o.rounds, "rounds", 3, "rounds, of which the median counts")
	flag.DurationVar(&o.length, "length", 2*time.Second, "length of one measurement")
	flag.IntVar(&o.sleepers, "sleepers", 1_000_000, "sleeping runs to put in the store")
	flag.IntVar(&o.items, "items", 100_000, "items to give the larger of the two pagers in sizes")
	flag.StringVar(&o.profile, "cpuprofile", "", "write a CPU profile to this `file`")
	flag.StringVar(&o.payload, "payload", "", "a real issues.opened webhook in a `file`, in place of the stand-in's")
	flag.Parse()
	o.only = strings.Split(*only, ",")

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) (err error) {
	if o.rounds < 1 || o.length <= 0 {
		return errors.New("-rounds and -length must be above zero")
	}
	if o.items < fewItems {
		return fmt.Errorf("-items must be at least %d", fewItems)
	}
	const known = defaultParts + "," + slowParts
	for _, part := range o.only {
		if !slices.Contains(strings.Split(known, ","), part) {
			return fmt.Errorf("-only: %q is not among %s", part, known)
		}
	}
	o.dir, err = os.MkdirTemp(o.dir, "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(o.dir)
	if err := os.Chmod(o.dir, 0o711); err != nil { // PostgreSQL may run as another user
		return err
	}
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
		if !slices.ContainsFunc(strings.Split(c.parts, ","), o.has) {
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

// A comparison runs if any of its parts is chosen.
type comparison struct {
	parts string
	run   func(context.Context, options) ([]target, error)
}

func comparisons() []comparison {
	return []comparison{
		{parts: "flow,postgres,dbos,river,bbolt", run: comparePeers},
		{parts: "steps", run: compareLengths},
		{parts: "sleepers", run: compareSleepers},
		{parts: "paging", run: comparePaging},
		{parts: "intake", run: compareIntake},
		{parts: "sizes", run: compareSizes},
		{parts: "outage", run: compareOutages},
		{parts: "storm", run: compareStorms},
	}
}

func (o options) has(part string) bool { return slices.Contains(o.only, part) }
