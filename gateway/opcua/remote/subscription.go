package remote

import (
	"context"
	"time"

	"github.com/gopcua/opcua/id"
	"github.com/gopcua/opcua/ua"
)

const (
	// keepAlive is how often a server is to say that nothing has changed.
	keepAlive = 3 * time.Second
	// queueSize is how many of a variable's values a server is to keep until they are fetched.
	queueSize                  = 100
	itemsAtOnce, changesAtOnce = 500, 5000
)

// Change is a value of the variable at that place in the subscription's list.
type Change struct {
	Variable uint32
	DataValue
}

// Subscription reports the present value of each variable, and then its changes.
type Subscription struct {
	// Refused has the status with which the server declined to watch a variable.
	Refused []Change

	session   *Session
	id        uint32
	variables int
	silence   time.Duration
	received  []*ua.SubscriptionAcknowledgement
}

// Subscribe has the variables sampled at an interval. Their changes come at least each second.
func (s *Session) Subscribe(ctx context.Context, variables []Node, interval time.Duration) (_ *Subscription, err error) {
	defer s.explain(&err)
	cycle := min(interval, time.Second)
	var created ua.CreateSubscriptionResponse
	err = s.channel.call(ctx, patience, &ua.CreateSubscriptionRequest{RequestedPublishingInterval: float64(cycle.Milliseconds()), PublishingEnabled: true,
		RequestedLifetimeCount: uint32(sessionLifetime / cycle), RequestedMaxKeepAliveCount: uint32(keepAlive / cycle), MaxNotificationsPerPublish: changesAtOnce}, &created)
	if err != nil {
		return nil, err
	}
	silence := time.Duration(created.RevisedPublishingInterval*float64(created.RevisedMaxKeepAliveCount)) * time.Millisecond
	sub := &Subscription{session: s, id: created.SubscriptionID, variables: len(variables), silence: min(max(silence, keepAlive), time.Hour)}
	for done, atOnce := 0, itemsAtOnce; done < len(variables); {
		some := variables[done:min(len(variables), done+atOnce)]
		if err := sub.watch(ctx, some, done, interval); len(some) > 1 && refusedWith(err, ua.StatusBadTooManyOperations, ua.StatusBadRequestTooLarge) {
			atOnce = len(some) / 2
		} else if done += len(some); err != nil {
			return nil, err
		}
	}
	return sub, nil
}

func (sub *Subscription) watch(ctx context.Context, variables []Node, first int, interval time.Duration) error {
	request := &ua.CreateMonitoredItemsRequest{SubscriptionID: sub.id, TimestampsToReturn: ua.TimestampsToReturnBoth}
	for i, variable := range variables {
		node, err := sub.session.resolve(variable.ID)
		if err != nil {
			return err
		}
		// Some servers take a handle of zero for none.
		request.ItemsToCreate = append(request.ItemsToCreate, &ua.MonitoredItemCreateRequest{ItemToMonitor: attributeOf(node, ua.AttributeIDValue),
			MonitoringMode: ua.MonitoringModeReporting, RequestedParameters: &ua.MonitoringParameters{
				ClientHandle: uint32(first + i + 1), SamplingInterval: float64(interval.Milliseconds()), QueueSize: queueSize, DiscardOldest: true}})
	}
	var reply ua.CreateMonitoredItemsResponse
	if err := sub.session.channel.call(ctx, patience, request, &reply); err != nil {
		return err
	}
	if len(reply.Results) != len(variables) {
		return errMiscounted
	}
	for i, result := range reply.Results {
		if status := Status(result.StatusCode); status.Bad() {
			sub.Refused = append(sub.Refused, Change{uint32(first + i), DataValue{Status: status}})
		}
	}
	return nil
}

// Next waits for changes, and gives none if the server says that there are none. It fails if the server falls silent.
func (sub *Subscription) Next(ctx context.Context) (changes []Change, err error) {
	defer sub.session.explain(&err)
	var reply ua.PublishResponse
	if err := sub.session.channel.call(ctx, sub.silence+patience, &ua.PublishRequest{SubscriptionAcknowledgements: sub.received}, &reply); err != nil {
		return nil, err
	}
	message := reply.NotificationMessage
	if sub.received = nil; len(message.NotificationData) > 0 {
		sub.received = []*ua.SubscriptionAcknowledgement{{SubscriptionID: sub.id, SequenceNumber: message.SequenceNumber}}
	}
	for _, notification := range message.NotificationData {
		body, _ := notification.Value.([]byte)
		switch notification.TypeID.NodeID.IntID() {
		case id.StatusChangeNotification_Encoding_DefaultBinary:
			return nil, refusal{Status(ua.NewBuffer(body).ReadUint32()), "the subscription has ended"}
		case id.DataChangeNotification_Encoding_DefaultBinary:
			if err := decode(body, &changes); err != nil {
				return nil, err
			}
		}
	}
	for i := range changes {
		if changes[i].Variable--; changes[i].Variable >= uint32(sub.variables) {
			return nil, malformed("it reports a variable that was not asked for")
		}
	}
	return changes, nil
}
