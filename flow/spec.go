package flow

import (
	"context"
	"errors"
	"time"
)

// A Spec describes a flow whose input is an In. Only Name is required.
//
// Its Key and Order functions, and the filters of its triggers, may be called
// inside a store write: they must be quick and must not use the store.
type Spec[In any] struct {
	// Name identifies the flow's stored runs, so it must not change while any wait.
	Name string

	// Key names what a run is about. Without it a triggered run has the key of its
	// event or row. Join, PerKey and StopOn pass over runs whose key is empty.
	Key func(In) string
	// Join makes a start return the run of its key that is under way, if one is.
	Join bool

	Together Together
	Pace     Pace
	// Order gives a start's priority. Of those that wait, the highest goes first.
	Order func(In) int

	// Policy, Tries and Timeout are the defaults for the flow's steps, and hold
	// for the code between them. Zero means Stepped, the policy's tries, and 5 min.
	Policy  Policy
	Tries   int
	Timeout time.Duration
	// FinishTimeout stops a run so long after its first pass, sleeps included.
	FinishTimeout time.Duration

	// On lists what starts the flow, besides Start and Invoke.
	On []Trigger[In]
	// StopOn lists events that stop the flow's runs of the event's key.
	StopOn []AnyEvent
	// OnStop is a stopped run's last work. It is durable as a flow is, and its
	// steps are saved as "onStop.<name>".
	OnStop func(ctx context.Context, in In, stop Stop) error
	// OnFailure is the body of a flow "<name>-failure" that starts when a run of
	// this one fails. It does not run for a stop.
	OnFailure func(ctx context.Context, end End) error
}

// Together limits how many runs go on at once. The rest wait their turn.
type Together struct {
	// Max is how many of the flow's runs work at once, 10 by default. A sleeping
	// run does not count.
	Max int
	// PerKey is how many runs of one key may have begun and not ended, sleeping
	// ones included. With 1 they go one after another.
	PerKey int
	// Group makes PerKey count the runs of all flows that name this group.
	Group string
}

// Pace shapes the starts of each key. Starts without a key share one pace.
type Pace struct {
	// Debounce holds a start until none has come for this long. One run then gets
	// the last input.
	Debounce time.Duration
	// PerMinute lets so many runs start in any 60 seconds. The rest wait.
	PerMinute int
	// Drop refuses the starts over PerMinute, with ErrDropped.
	Drop bool
	// Turns takes the keys that wait for a seat in rotation.
	Turns bool
}

// A Batch says when the starts of one key are handed to a run: once there are
// Size of them or they reach MaxValue, or once the first is Age old.
type Batch[In any] struct {
	Size int
	Age  time.Duration
	// OnStop takes the place of Spec.OnStop.
	OnStop func(ctx context.Context, in []In, stop Stop) error
}

func (s *Spec[In]) check() error {
	keyed := s.Key != nil || len(s.On) > 0
	switch {
	case min(s.Together.Max, s.Together.PerKey, s.Pace.PerMinute) < 0 || min(s.Pace.Debounce, s.Timeout, s.FinishTimeout) < 0:
		return errors.New("a limit or a duration is negative: leave it zero for the default")
	case !keyed && (s.Join || s.Together.PerKey > 0 || s.Pace.Turns || len(s.StopOn) > 0):
		return errors.New("give it a Key, which Join, PerKey, Turns and StopOn need")
	case s.Pace.Drop && s.Pace.PerMinute == 0:
		return errors.New("set Pace.PerMinute, which Pace.Drop needs")
	case s.Together.Group != "" && s.Together.PerKey == 0:
		return errors.New("set Together.PerKey, which Together.Group needs")
	case s.Together.Group != "":
		return checkName("a group", s.Together.Group)
	}
	return nil
}

func (s *Spec[In]) retries() (retries, error) {
	options := []Option{s.Policy, Timeout(s.Timeout)}
	if s.Tries != 0 {
		options = append(options, Tries(s.Tries))
	}
	return retries{}.with(options...)
}

func (b *Batch[In]) check(s *Spec[In]) error {
	switch {
	case b.Size < 1 || b.Age <= 0:
		return errors.New("give the batch a Size and an Age above zero")
	case s.Join || s.Pace.Debounce > 0:
		return errors.New("leave out Join and Debounce, which would discard a batch's inputs")
	case s.OnStop != nil:
		return errors.New("set Batch.OnStop in place of Spec.OnStop")
	}
	return nil
}
