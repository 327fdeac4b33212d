<aspectj>
	<weaver options="-Xlint:ignore">
		<include within="com.example.woven..*"/>
		<include within="org.springframework.scheduling.aspectj..*"/>
	</weaver>
</aspectj>
