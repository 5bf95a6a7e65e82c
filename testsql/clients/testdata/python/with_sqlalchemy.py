import datetime as dt
import decimal
import sys
import uuid

import sqlalchemy as sa
from sqlalchemy import orm
from sqlalchemy.dialects import postgresql as pg

engine = sa.create_engine(sys.argv[1].replace("postgres:", "postgresql:", 1), future=True, pool_pre_ping=True)
Base = orm.declarative_base()


class Device(Base):
    __tablename__ = "devices"
    id = sa.Column(sa.Integer, primary_key=True)
    name = sa.Column(sa.String(40), nullable=False, unique=True)
    price = sa.Column(sa.Numeric(8, 2), sa.CheckConstraint("price >= 0", name="priced"), server_default="1.5")
    tags = sa.Column(pg.ARRAY(sa.Text))
    config = sa.Column(pg.JSONB)
    token = sa.Column(pg.UUID(as_uuid=True))
    active = sa.Column(sa.Boolean, server_default=sa.true(), index=True)
    readings = orm.relationship("Reading", primaryjoin="Device.id == foreign(Reading.device)", order_by="Reading.ts")


class Reading(Base):
    __tablename__ = "readings"
    n = sa.Column(sa.BigInteger, sa.Identity(), primary_key=True)
    device = sa.Column(sa.Integer)
    ts = sa.Column(sa.DateTime, server_default=sa.func.now())
    temp = sa.Column(sa.Float)
    span = sa.Column(sa.Interval)
    raw = sa.Column(sa.LargeBinary)
    __table_args__ = (sa.UniqueConstraint("device", "ts"), sa.Index("latest", ts.desc(), device))


Base.metadata.create_all(engine)
with engine.begin() as conn:
    conn.execute(sa.text("create view warm as select device, temp from readings where temp > 20"))

inspector = sa.inspect(engine)
print(inspector.default_schema_name, inspector.get_schema_names(), sorted(inspector.get_table_names()),
      inspector.get_view_names(), sorted(inspector.get_sequence_names()),
      inspector.get_enums(), inspector.has_table("devices"), inspector.has_table("missing"))
for table in "devices", "readings", "warm":
    for aspect in ("columns", "pk_constraint", "foreign_keys", "indexes", "unique_constraints", "check_constraints",
                   "table_comment"):
        found = getattr(inspector, "get_" + aspect)(table)
        for each in found if isinstance(found, list) else [found]:
            print(table, aspect, str(each).replace("postgresql_", ""))  # the prefix would be taken for the user's name
reflected = sa.MetaData()
reflected.reflect(engine)
for table in reflected.sorted_tables:
    print(sa.schema.CreateTable(table).compile(engine))

with orm.Session(engine) as session:
    for i in range(3):
        readings = [Reading(ts=dt.datetime(2024, 1, 1 + day), temp=19.5 + i + day, span=dt.timedelta(hours=day), raw=b"\0")
                    for day in range(3)]
        session.add(Device(name=f"d{i}", tags=["a", str(i)], config={"n": i}, token=uuid.UUID(int=i), readings=readings))
    session.commit()
    session.scalars(sa.select(Device).where(Device.config["n"].as_integer() == 1)).one().price = decimal.Decimal("9.99")
    session.delete(session.scalars(sa.select(Device).where(Device.tags.contains(["2"]))).one())
    try:
        with session.begin_nested():
            session.add(Device(name="d0"))
    except sa.exc.IntegrityError as error:
        print(error.orig.pgcode)
    upsert = pg.insert(Device).values(name="d0", active=False)
    session.execute(upsert.on_conflict_do_update(index_elements=["name"], set_={"active": upsert.excluded.active}))
    session.commit()
    for loading in orm.joinedload, orm.selectinload, orm.subqueryload:
        session.expunge_all()
        for d in session.scalars(sa.select(Device).options(loading(Device.readings)).order_by(Device.id).limit(5)).unique():
            print(d.id, d.name, d.price, d.tags, d.config, d.token, d.active, [(r.n, r.ts, r.temp, r.span, r.raw) for r in d.readings])
    streamed = sa.select(Reading.device, sa.func.avg(Reading.temp)).group_by(Reading.device).order_by(Reading.device)
    print(session.execute(streamed.execution_options(stream_results=True)).all())

with engine.begin() as conn:
    conn.execute(sa.text("drop view warm"))
Base.metadata.drop_all(engine)
print(sa.inspect(engine).get_table_names())
