package mqtt

import (
	"testing"

	"github.com/eclipse/paho.golang/packets"
)

func TestAMarkLastsUntilItsMessageCannotComeAgain(t *testing.T) {
	var d *delivery
	take := func(id uint16, payload string, flagged, want bool) {
		t.Helper()
		if got := d.take(message{Publish: &packets.Publish{PacketID: id, Payload: []byte(payload), Duplicate: flagged}}); got != want {
			t.Errorf("packet %d, %q: repeated is %t", id, payload, got)
		}
	}
	d = newDelivery(unconfirmed{})
	take(1, "on", false, false)
	d.acknowledged(1)
	take(2, "on", false, false)
	take(3, "on", false, false)
	take(4, "on", false, false)
	d.acknowledged(2)
	d.confirm(1)

	d = newDelivery(unconfirmedOf(d.marks.bytes()))
	take(2, "on", true, true)
	d.acknowledged(1)
	d.confirm(1)
	take(3, "on", true, true)  // though its connection is gone, and a later ping is answered
	take(3, "on", true, false) // the id has come round again
	take(4, "off", true, false)
	take(1, "on", true, false) // a new message, as the broker had the old one's acknowledgement
	take(4, "on", false, false)
	d.acknowledged(2)
	if d.confirm(2); len(d.marks) > 0 {
		t.Errorf("%d marks are left", len(d.marks))
	}
}
