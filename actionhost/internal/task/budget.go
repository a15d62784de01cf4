package task

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"strconv"
	"sync"

	"a3s-action/actionhost/internal/inputs"
	"a3s-action/actionhost/internal/launch"
	"a3s-action/runtime/protocol"
)

// ErrBudgetSpent means that a run did not start, because the step's turns,
// tokens, money or time had run out.
var ErrBudgetSpent = errors.New("the step's budget is spent")

// An amount counts each thing that a budget limits. As a limit, 0 is none.
type amount [3]int64

const (
	turns = iota
	tokens
	nanodollars // whole numbers, so that shares add up exactly
)

func limitOf(in *inputs.Inputs) amount {
	return amount{turns: int64(in.MaxTurns), tokens: int64(in.MaxTokens), nanodollars: toNanodollars(in.MaxCostUSD)}
}

func toNanodollars(dollars float64) int64 {
	if dollars <= 0 {
		return 0
	}
	return max(1, int64(math.Round(dollars*1e9)))
}

// options returns the flags that hold a run to a.
func (a amount) options() []launch.Option {
	values := [...]string{
		turns:       strconv.FormatInt(a[turns], 10),
		tokens:      strconv.FormatInt(a[tokens], 10),
		nanodollars: strconv.FormatFloat(float64(a[nanodollars])/1e9, 'f', -1, 64),
	}
	var options []launch.Option
	for kind, input := range [...]string{turns: "max-turns", tokens: "max-tokens", nanodollars: "max-cost-usd"} {
		if a[kind] > 0 {
			options = append(options, option(input, values[kind]))
		}
	}
	return options
}

// A Tally is what all of a step's runs have used.
type Tally struct {
	Runs        int
	Turns       int
	Usage       protocol.Usage
	Tools       map[string]int // calls, by the tool's name
	DeniedCalls int
	Model       string
	Sandbox     string
}

// Spent returns the tally of the runs that have ended.
func (s *Step) Spent() Tally {
	s.ledger.mu.Lock()
	defer s.ledger.mu.Unlock()
	tally := s.ledger.tally
	tally.Tools = maps.Clone(tally.Tools)
	return tally
}

// A ledger shares one budget between runs, which may overlap.
type ledger struct {
	mu       sync.Mutex
	tally    Tally
	reserved amount
	settled  chan struct{} // closed when a run next ends
}

// reserve sets aside a share of what is unspent of limit. While other runs hold
// too much of it, it waits for them: crumbs would only pay for a run that fails.
func (l *ledger) reserve(ctx context.Context, limit amount, sharers int) (amount, error) {
	for ctx.Err() == nil {
		share, busy, err := l.tryReserve(limit, int64(max(sharers, 1)))
		if busy == nil {
			return share, err
		}
		select {
		case <-busy:
		case <-ctx.Done():
		}
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return amount{}, ErrBudgetSpent
	}
	return amount{}, ctx.Err()
}

func (l *ledger) tryReserve(limit amount, sharers int64) (share amount, busy <-chan struct{}, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	usage := l.tally.Usage
	spent := amount{turns: int64(l.tally.Turns), tokens: int64(usage.TotalTokens), nanodollars: toNanodollars(usage.Cost())}
	fits := true
	for kind := range limit {
		if limit[kind] == 0 {
			continue
		}
		unspent := limit[kind] - spent[kind]
		if unspent <= 0 {
			return amount{}, nil, ErrBudgetSpent
		}
		share[kind] = max(unspent/sharers, 1)
		fits = fits && share[kind] <= unspent-l.reserved[kind]
	}
	if !fits {
		if l.settled == nil {
			l.settled = make(chan struct{})
		}
		return amount{}, l.settled, nil
	}
	for kind := range share {
		l.reserved[kind] += share[kind]
	}
	return share, nil, nil
}

// settle gives back a run's share, and books what the run used.
func (l *ledger) settle(share amount, result protocol.Result, tools map[string]int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for kind := range share {
		l.reserved[kind] -= share[kind]
	}
	t := &l.tally
	t.Runs++
	t.Turns += result.Turns
	t.Usage.Add(result.Usage)
	t.DeniedCalls += result.DeniedCalls
	t.Model, t.Sandbox = cmp.Or(t.Model, result.Model), cmp.Or(t.Sandbox, result.Sandbox)
	if t.Tools == nil {
		t.Tools = map[string]int{}
	}
	for name, calls := range tools {
		t.Tools[name] += calls
	}
	if l.settled != nil {
		close(l.settled)
		l.settled = nil
	}
}
