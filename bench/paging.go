package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"
)

// comparePaging measures idle memory, and the time from a request in to a message out.
func comparePaging(ctx context.Context, o options) ([]target, error) {
	w := newWorld()
	defer w.close()
	s, err := newSender(w, o.payload, 10<<10) // an issue's usual size
	if err != nil {
		return nil, err
	}
	pager, err := w.servePager(ctx, o, "paging", unpaced)
	if err != nil {
		return nil, err
	}
	defer pager.stop()
	peer, err := w.serveAlertmanager(o, "paging")
	if err != nil {
		return nil, err
	}
	defer peer.stop()

	time.Sleep(2 * time.Second)
	ours, oursErr := pager.megabytes("VmRSS")
	theirs, theirsErr := peer.megabytes("VmRSS")
	if err := cmp.Or(oursErr, theirsErr); err != nil {
		return nil, err
	}

	causes := []func() error{func() error { return s.send(pager.url) }, func() error { return w.alert(peer, rand.Text(), "warning") }}
	times, err := inTurns(200*o.rounds, causes, func(cause func() error) (time.Duration, error) {
		time.Sleep(3 * time.Millisecond) // each request meets a server at rest
		took, err := w.untilSent(cause)
		return took, cmp.Or(err, ctx.Err())
	})
	if err != nil {
		return nil, err
	}
	fmt.Println("\nRequest in to message out   median      p99   idle memory")
	for i, name := range []string{"pager", "Alertmanager"} {
		slices.Sort(times[i])
		fmt.Printf("  %-22s %6.2f ms %5.2f ms %10.1f MB\n",
			name, millis(median(times[i])), millis(times[i][len(times[i])*99/100]), []float64{ours, theirs}[i])
	}
	return []target{
		{"request in to message out, against Alertmanager", millis(median(times[0])) / millis(median(times[1])), 3, false},
		{"idle memory, against Alertmanager", ours / theirs, 1, false},
	}, nil
}
